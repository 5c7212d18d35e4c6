#pragma once

#include <array>

#include "shardboost/runtime/function_ref.hpp"
#include "tree/growth.hpp"
#include "tree/tile_rows.hpp"

namespace shardboost::cpu {

/// Some of a node's rows, and their tree's gradients by row.
struct NodeRows {
  Span<const std::uint32_t> rows;
  const GradientSum* gradients;
};

struct alignas(64) SlabCells : std::array<GradientSum, TileRows::stacks_per_slab * max_tile_cells> {
};

/// Cells that rows are added to.
struct Sums {
  GradientSum* cells;
  /// Whether they are to be cleared first, each tile just before it is needed.
  bool fresh;
};

/// Builds the dense tiles of histograms, for one thread.
class DenseFiller {
 public:
  /// Adds rows to a slab's tiles, and calls `done` with each tile while it is in the cache.
  void fill_slab(const Tile* all_tiles, const TileRows& bytes, std::uint32_t slab, NodeRows node,
                 Sums slab_sums, FunctionRef<void(std::uint32_t tile)> done);

  /// Rows that go into one stack after another while their bytes are in the cache.
  static constexpr Index block_rows = 2048;

 private:
  alignas(64) GradientSum joint_[TileRows::stacks_per_slab][max_tile_cells];
  GradientSum gathered_[block_rows];
};

void fill_wide_tile(const Growth& growth, const Tile& tile, NodeRows node, Sums sums);

}  // namespace shardboost::cpu
