#include "model/csr_binner.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <cstring>
#include <utility>

#include "data/cut_search.hpp"

namespace shardboost {
namespace {

/// Entries that wait for their bins. Neither which entries trees use nor how long their searches
/// are can be predicted, so both are settled by lists, with no branch on any one entry.
class EntryBatch {
 public:
  static constexpr int room = 256;

  EntryBatch(const BinMap& map, std::uint8_t* out, Index pitch)
      : features_(map.features.data()), out_(out), pitch_(pitch) {}

  /// Takes `count` entries, at most `room`, for each of which `entry(k)` gives an `Entry`.
  template <class Source>
  void add(int count, const Source& entry) {
    int size = size_;
    for (int k = 0; k < count; ++k) {
      entries_[size] = entry(k);
      size += entries_[size].place != UsedFeatures::unused ? 1 : 0;
    }
    size_ = size;
    if (size_ >= room) write_bins();
  }

  void write_bins() {
    const int size = std::exchange(size_, 0);
    int open = 0;
    for (int k = 0; k < size; ++k) {
      const std::vector<double>& cuts = features_[entries_[k].place].cuts;
      searches_[open] = {cuts.data(), static_cast<int>(cuts.size()), k};
      below_[k] = 0;
      open += cuts.empty() ? 0 : 1;
    }
    while (open > 0) open = halve(open);
    for (int k = 0; k < size; ++k) {
      const FeatureBins& bins = features_[entries_[k].place];
      const int bin = below_[k] + (std::isnan(entries_[k].value) ? 0 : 1);
      std::uint8_t* low = out_ + bins.plane * pitch_ + entries_[k].row;
      *low = static_cast<std::uint8_t>(bin);
      if (bins.wide()) low[pitch_] = static_cast<std::uint8_t>(bin >> 8);
    }
  }

  struct Entry {
    double value;
    std::int32_t place;
    std::int32_t row;
  };

 private:
  struct Search {
    const double* cuts;
    int left;
    int entry;
  };

  /// Takes a step of each open search, and returns how many stay open.
  int halve(int open) {
    int kept = 0;
    for (int k = 0; k < open; ++k) {
      const auto [cuts, left, entry] = searches_[k];
      const int above = cuts[left / 2] < entries_[entry].value ? 1 : 0;
      const int passed = above * (left / 2 + 1);
      below_[entry] += passed;
      searches_[kept] = {cuts + passed, (left - above) / 2, entry};
      kept += left - above > 1 ? 1 : 0;
    }
    return kept;
  }

  std::array<Entry, std::size_t{2} * room> entries_;
  std::array<Search, std::size_t{2} * room> searches_;
  std::array<int, std::size_t{2} * room> below_;
  int size_ = 0;
  const FeatureBins* features_;
  std::uint8_t* out_;
  Index pitch_;
};

/// Whether each row's places ascend within [0, columns). They do if they fall only where a row
/// starts, and counting both needs no branch on a row's length, which cannot be predicted.
template <class Start, class Place>
bool places_ascend(Span<const Start> starts, Span<const Place> places, Index columns) {
  const Index begin = starts[0];
  const Index end = starts[starts.size() - 1];
  if (end - begin < 2) return begin == end || (places[begin] >= 0 && places[begin] < columns);
  Place least = places[begin];
  Place most = least;
  Index falls = 0;
  for (Index k = begin + 1; k < end; ++k) {
    least = std::min(least, places[k]);
    most = std::max(most, places[k]);
    falls += places[k - 1] >= places[k] ? 1 : 0;
  }
  for (Index row = 1; row + 1 < starts.size(); ++row) {
    const Index first = std::clamp<Index>(starts[row], begin + 1, end - 1);
    falls -= int{first == starts[row]} & int{first < starts[row + 1]} &
             int{places[first - 1] >= places[first]};
  }
  return falls == 0 && least >= 0 && most < columns;
}

}  // namespace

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
    return places_ascend(starts, indices, matrix.columns);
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
  EntryBatch batch(features_.map, out, pitch);
  const auto list = [&](auto starts, auto indices, auto values) {
    for (Index row = rows.begin; row < rows.end; ++row) {
      const Index end = starts[row + 1];
      for (Index first = starts[row]; first < end; first += EntryBatch::room) {
        batch.add(static_cast<int>(std::min<Index>(EntryBatch::room, end - first)), [&](int k) {
          return EntryBatch::Entry{values[first + k], places[indices[first + k]],
                                   static_cast<std::int32_t>(row - rows.begin)};
        });
      }
    }
  };
  std::visit(list, matrix_.starts, matrix_.indices, matrix_.values);
  batch.write_bins();
}

}  // namespace shardboost
