#include "model/csr_binner.hpp"

#include <algorithm>
#include <array>
#include <cstring>

#include "data/cut_search.hpp"

namespace shardboost {

bool CsrBinner::can_read(const Schema& schema, const CompressedMatrix& matrix) {
  if (matrix.rows < 0 || matrix.columns != std::ssize(schema.features) ||
      std::ranges::any_of(schema.features, &Feature::categorical)) {
    return false;
  }
  const Index stored = std::visit([](auto values) { return values.size(); }, matrix.values);
  const auto in_order = [&](auto starts, auto indices) {
    if (starts.size() != matrix.rows + 1 || starts[0] < 0 || !std::ranges::is_sorted(starts) ||
        starts[matrix.rows] > std::min(stored, indices.size())) {
      return false;
    }
    int faults = 0;
    for (Index row = 0; row < matrix.rows && faults == 0; ++row) {
      const Index first = starts[row];
      const Index last = Index{starts[row + 1]} - 1;
      if (last < first) continue;
      faults = indices[first] < 0 || indices[last] >= matrix.columns ? 1 : 0;
      for (Index k = first; k < last; ++k) faults |= indices[k] >= indices[k + 1] ? 1 : 0;
    }
    return faults == 0;
  };
  return std::visit(in_order, matrix.starts, matrix.indices);
}

CsrBinner::CsrBinner(const UsedFeatures& features, const CompressedMatrix& matrix,
                     bool absent_is_missing)
    : features_(features), matrix_(matrix) {
  for (const FeatureBins& bins : features.map.features) {
    const int bin = absent_is_missing ? missing_bin : bin_among(bins.cuts, 0);
    absent_bytes_.push_back(static_cast<std::uint8_t>(bin));
    if (bins.wide()) absent_bytes_.push_back(static_cast<std::uint8_t>(bin >> 8));
  }
}

void CsrBinner::bin(Range rows, std::uint8_t* out, Index pitch) const {
  for (Index plane = 0; plane < std::ssize(absent_bytes_); ++plane) {
    std::memset(out + plane * pitch, absent_bytes_[plane], rows.size());
  }
  const std::int32_t* const places = features_.places.data();
  const FeatureBins* const used = features_.map.features.data();
  const auto scatter = [&](auto starts, auto indices, auto values) {
    // Which entries the trees use cannot be predicted, so they are listed without a branch.
    constexpr Index batch = 256;
    std::array<Index, batch> wanted;
    for (Index row = rows.begin; row < rows.end; ++row) {
      const Index end = starts[row + 1];
      for (Index first = starts[row]; first < end; first += batch) {
        Index count = 0;
        for (Index entry = first; entry < std::min(end, first + batch); ++entry) {
          wanted[count] = entry;
          count += places[indices[entry]] != UsedFeatures::unused ? 1 : 0;
        }
        for (Index k = 0; k < count; ++k) {
          const FeatureBins& bins = used[places[indices[wanted[k]]]];
          const int bin = bin_among(bins.cuts, values[wanted[k]]);
          std::uint8_t* low = out + bins.plane * pitch + (row - rows.begin);
          *low = static_cast<std::uint8_t>(bin);
          if (bins.wide()) low[pitch] = static_cast<std::uint8_t>(bin >> 8);
        }
      }
    }
  };
  std::visit(scatter, matrix_.starts, matrix_.indices, matrix_.values);
}

}  // namespace shardboost
