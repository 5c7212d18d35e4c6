#pragma once

#include <cstdint>
#include <vector>

#include "data/bin_map.hpp"
#include "shardboost/runtime/buffer.hpp"

/// The bins of sparse features. Each row lists those that are not the common ones.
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
  [[nodiscard]] Span<const std::uint32_t> of(Index row) const {
    return {entries.data() + starts[row], starts[row + 1] - starts[row]};
  }

  /// Row r has the entries from `starts[r]` to `starts[r + 1]`.
  std::vector<Index> starts = {};
  std::vector<std::uint32_t> entries = {};
};

/// Where one sparse feature's bins are looked up: in a bundle, or else in the rows' entries.
struct SparseColumn {
  /// The first byte of its bundle, or the first word of its filter.
  Index first = 0;
  bool bundled = false;
  std::uint8_t common_bin = 0;
  /// In a bundle, so many codes from `first_code` stand for the bins from `first_bin`.
  std::uint8_t codes = 0;
  std::uint8_t first_code = 0;
  std::uint8_t first_bin = 0;
  /// A filter saves most rows a search of their entries. It has a bit for each run of 2^`shift`
  /// rows, set if one of them has an entry for the feature.
  std::uint8_t shift = 0;

  [[nodiscard]] SB_HOST_DEVICE std::uint32_t bin_of_code(std::uint32_t code) const {
    return code - first_code < codes ? code - first_code + first_bin : common_bin;
  }
  [[nodiscard]] SB_HOST_DEVICE Index word(Index row) const { return first + (row >> (shift + 5)); }
  [[nodiscard]] SB_HOST_DEVICE std::uint32_t bit(Index row) const {
    return 1U << (row >> shift & 31);
  }
};

/// A shard's sparse features as kernels see them.
struct SparseBins {
  Span<const SparseColumn> columns = {};
  /// Of the features that are in no bundle.
  const Index* starts = nullptr;
  const std::uint32_t* entries = nullptr;
  const std::uint32_t* filters = nullptr;
  /// A bundle is a plane of codes, shared by features of which no row has two. Code 0 is for none.
  const std::uint8_t* bundles = nullptr;
  Index bundle_count = 0;
  Index pitch = 0;

  [[nodiscard]] SB_HOST_DEVICE std::uint32_t bin(std::uint32_t feature, Index row) const {
    const SparseColumn column = columns[feature];
    if (column.bundled) return column.bin_of_code(bundles[column.first + row]);
    if ((filters[column.word(row)] & column.bit(row)) == 0) return column.common_bin;
    const std::uint32_t* entry = entries + starts[row];
    Index count = starts[row + 1] - starts[row];
    if (count == 0) return column.common_bin;
    for (; count > 1; count -= count / 2) {
      entry += Entry::feature(entry[count / 2]) <= feature ? count / 2 : 0;
    }
    return Entry::feature(*entry) == feature ? Entry::bin(*entry) : column.common_bin;
  }
};

/// One shard's sparse features, in its device's memory. Only a CPU bundles them.
class SparseMatrix {
 public:
  SparseMatrix(Stream& stream, const BinMap& map, const RowEntries& rows);

  [[nodiscard]] SparseBins bins() const {
    return {columns_.span(), starts_.data(), entries_.data(), filters_.data(),
            bundles_.data(), bundle_count_,  pitch_};
  }

 private:
  void fill_bundles(Stream& stream, const RowEntries& rows);

  Buffer<SparseColumn> columns_;
  Buffer<Index> starts_;
  Buffer<std::uint32_t> entries_;
  Buffer<std::uint32_t> filters_;
  Buffer<std::uint8_t> bundles_;
  Index bundle_count_ = 0;
  Index pitch_ = 0;
};

}  // namespace shardboost
