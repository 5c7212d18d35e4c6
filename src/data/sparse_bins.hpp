#pragma once

#include <cstdint>
#include <vector>

#include "data/bin_map.hpp"
#include "shardboost/runtime/buffer.hpp"

/// The bins of sparse features. Each row lists those that are not the common ones, so features that
/// exclude each other, such as the columns of a one-hot code, cost one entry a row between them.
namespace shardboost {

/// A sparse feature's number and bin in one word.
struct Entry {
  static constexpr int most_features = 1 << 24;

  SB_HOST_DEVICE static std::uint32_t of(std::uint32_t feature, std::uint32_t bin) {
    return feature << 8 | bin;
  }
  SB_HOST_DEVICE static std::uint32_t feature(std::uint32_t entry) { return entry >> 8; }
  SB_HOST_DEVICE static std::uint32_t bin(std::uint32_t entry) { return entry & 0xff; }
};

/// Rows in host memory, each with its entries in ascending order. None if no feature is sparse.
struct RowEntries {
  void append(const RowEntries& other, Range rows);

  /// Row r has the entries from `starts[r]` to `starts[r + 1]`.
  std::vector<Index> starts = {};
  std::vector<std::uint32_t> entries = {};
};

/// The same as kernels see it.
struct SparseBins {
  /// Saves most rows a search of their entries. It has a bit for each run of 2^`shift` rows, set if
  /// one of them has an entry for the feature.
  struct Filter {
    Index first_word;
    std::uint8_t shift;
    std::uint8_t common_bin;

    [[nodiscard]] SB_HOST_DEVICE Index word(Index row) const {
      return first_word + (row >> (shift + 5));
    }
    [[nodiscard]] SB_HOST_DEVICE std::uint32_t bit(Index row) const {
      return 1U << (row >> shift & 31);
    }
  };

  const Index* starts = nullptr;
  const std::uint32_t* entries = nullptr;
  const Filter* filters = nullptr;
  const std::uint32_t* filter_words = nullptr;

  [[nodiscard]] SB_HOST_DEVICE std::uint32_t bin(std::uint32_t feature, Index row) const {
    const Filter filter = filters[feature];
    if ((filter_words[filter.word(row)] & filter.bit(row)) == 0) return filter.common_bin;
    const std::uint32_t* entry = entries + starts[row];
    Index count = starts[row + 1] - starts[row];
    if (count == 0) return filter.common_bin;
    for (; count > 1; count -= count / 2) {
      entry += Entry::feature(entry[count / 2]) <= feature ? count / 2 : 0;
    }
    return Entry::feature(*entry) == feature ? Entry::bin(*entry) : filter.common_bin;
  }
};

/// One shard's entries, in its device's memory.
class SparseMatrix {
 public:
  SparseMatrix(Stream& stream, const BinMap& map, const RowEntries& rows);

  [[nodiscard]] SparseBins bins() const {
    return {starts_.data(), entries_.data(), filters_.data(), filter_words_.data()};
  }

 private:
  Buffer<Index> starts_;
  Buffer<std::uint32_t> entries_;
  Buffer<SparseBins::Filter> filters_;
  Buffer<std::uint32_t> filter_words_;
};

}  // namespace shardboost
