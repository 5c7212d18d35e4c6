#include "data/sparse_bins.hpp"

#include <algorithm>

#include "data/atomics.hpp"
#include "data/float_bits.hpp"
#include "shardboost/runtime/launch.hpp"

namespace shardboost {
namespace {

struct FillFilters {
  SparseBins bins;
  std::uint32_t* words;

  SB_HOST_DEVICE auto operator()(Index /*batch*/) const {
    return [*this](Index row) {
      for (Index k = bins.starts[row]; k < bins.starts[row + 1]; ++k) {
        const SparseBins::Filter filter = bins.filters[Entry::feature(bins.entries[k])];
        atomic_or(words[filter.word(row)], filter.bit(row));
      }
    };
  }
};

}  // namespace

void RowEntries::append(const RowEntries& other, Range rows) {
  if (other.starts.empty()) return;
  if (starts.empty()) starts.push_back(0);
  const Index shift = starts.back() - other.starts[rows.begin];
  for (Index row = rows.begin; row < rows.end; ++row)
    starts.push_back(other.starts[row + 1] + shift);
  entries.insert(entries.end(), other.entries.begin() + other.starts[rows.begin],
                 other.entries.begin() + other.starts[rows.end]);
}

SparseMatrix::SparseMatrix(Stream& stream, const BinMap& map, const RowEntries& rows)
    : starts_(stream, rows.starts),
      entries_(stream, rows.entries),
      filters_(stream),
      filter_words_(stream) {
  if (rows.starts.empty()) return;
  constexpr double least_bits_per_entry = 24;
  const Index count = std::ssize(rows.starts) - 1;
  std::vector<SparseBins::Filter> filters;
  Index words = 0;
  for (const FeatureBins& feature : map.features) {
    if (!feature.sparse) continue;
    const int shift =
        std::clamp(binary_exponent(1 / (least_bits_per_entry * feature.rare_share)), 0, 25);
    filters.push_back({words, static_cast<std::uint8_t>(shift), feature.common_bin});
    words = filters.back().word(count) + 1;
  }
  filters_ = Buffer<SparseBins::Filter>(stream, filters);
  filter_words_.grow(words);
  for_each(stream, {.count = count, .grain = 1024}, FillFilters{bins(), filter_words_.data()});
}

}  // namespace shardboost
