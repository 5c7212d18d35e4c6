#pragma once

#include <cstdint>
#include <vector>

#include "data/bin_map.hpp"
#include "data/gpu_features.hpp"

namespace shardboost {

/// Bins a table that is in a GPU's memory, on that GPU, as `Binner` would on the host. Any threads
/// may bin at once. Planes are `pitch` bytes apart.
class GpuBinner {
 public:
  GpuBinner(const BinMap& map, GpuFeatures features);

  [[nodiscard]] Device device() const { return features_.stream().device(); }

  /// Into the memory of `stream`, which is on this GPU or another. Waits for the stream.
  void bin(Stream& stream, Range rows, std::uint8_t* out, Index pitch) const;
  void bin_for_host(Range features, Range rows, std::uint8_t* out, Index pitch) const;

  /// Bins all rows into memory of its own, and from then on borrows nothing.
  void keep_bins();

  /// How one feature's values become bins, for kernels.
  struct Rule {
    /// Places among all cuts. A categorical feature has there the numbers that name its categories.
    Index first_cut;
    int cuts;
    int plane;
    bool wide;
    bool categorical;
  };

 private:
  void launch(Stream& stream, Range features, Range rows, std::uint8_t* out, Index pitch) const;
  /// Calls `use(rows, planes)` on blocks that are binned in this GPU's memory, with no gaps.
  void for_each_block(Range features, Range rows,
                      FunctionRef<void(Range rows, Span<const std::uint8_t> planes)> use) const;

  GpuFeatures features_;
  /// Each feature's first plane, and then their number.
  std::vector<Index> first_planes_;
  Buffer<Rule> rules_;
  Buffer<double> cuts_;
  /// Beside each number of a categorical feature, its bin.
  Buffer<std::uint16_t> codes_;
  Buffer<std::uint8_t> kept_;
};

}  // namespace shardboost
