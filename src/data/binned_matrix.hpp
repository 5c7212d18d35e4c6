#pragma once

#include <cstdint>

#include "data/bin_map.hpp"
#include "data/sparse_bins.hpp"
#include "shardboost/runtime/buffer.hpp"

namespace shardboost {

class Binner;

/// A binned matrix as kernels see it: planes of a byte a row.
struct BinPlanes {
  const std::uint8_t* bytes = nullptr;
  Index pitch = 0;

  [[nodiscard]] SB_HOST_DEVICE const std::uint8_t* plane(std::uint32_t index) const {
    return bytes + index * pitch;
  }

  [[nodiscard]] SB_HOST_DEVICE std::uint32_t bin(std::uint32_t first_plane, bool wide,
                                                 Index row) const {
    const std::uint8_t* low = plane(first_plane) + row;
    return wide ? low[0] | std::uint32_t{low[pitch]} << 8 : low[0];
  }
};

/// An odd number of cache lines, so that a row's bytes do not all fall into one cache set.
constexpr Index plane_pitch(Index rows) { return (divide_up(rows, 64) | 1) * 64; }

/// Bins rows of a table into planes that are `pitch` bytes apart, in the stream's memory.
void bin_rows(Stream& stream, const Binner& binner, Range table_rows, std::uint8_t* out,
              Index pitch);

/// One shard's rows, binned, in its device's memory. A plane of zeros follows for the CPU's vector
/// walk, and for leaves to read if there is no other.
class BinnedMatrix {
 public:
  /// The planes are still to be filled.
  BinnedMatrix(Stream& stream, const BinMap& map, Index rows, const RowEntries& entries = {});

  /// Bins rows of a table into this matrix, from its row `first_row` on.
  void fill(Index first_row, const Binner& binner, Range table_rows);
  /// The same from a table that is already binned, in host memory.
  void fill(Index first_row, BinPlanes table, Range table_rows);

  [[nodiscard]] Index rows() const { return rows_; }
  [[nodiscard]] BinPlanes planes() const { return {.bytes = bytes_.data(), .pitch = pitch_}; }
  [[nodiscard]] SparseBins sparse() const { return sparse_.bins(); }

 private:
  Stream& stream_;
  Index rows_;

  Index pitch_;
  Index planes_;
  Buffer<std::uint8_t> bytes_;
  SparseMatrix sparse_;
};

}  // namespace shardboost
