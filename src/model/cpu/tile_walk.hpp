#pragma once

#include <cstdint>

#include "model/binned_trees.hpp"
#include "model/cpu/level_walk.hpp"
#include "model/row_binner.hpp"
#include "shardboost/runtime/buffer.hpp"

namespace shardboost::cpu {

/// Sums trees on the CPU by binning a few tiles of rows and taking them through all trees while
/// they are in the cache. Borrows the trees.
class TileWalk {
 public:
  /// One thread's memory.
  struct Scratch {
    Scratch(Stream& stream, const TileWalk& walk);
    Buffer<std::uint8_t> tiles;
  };

  /// `pitch` for each output, which must cover whole tiles.
  struct Sums {
    float* values;
    Index pitch;
    int outputs;
  };

  /// With no `level_walk`, rows walk one by one.
  explicit TileWalk(const BinnedTrees& binned, LevelWalk level_walk = best_level_walk());

  /// The most rows for one call of `add`, and a multiple of `tile_rows`.
  [[nodiscard]] Index batch_rows() const { return batch_tiles_ * tile_rows; }

  /// Adds tree t to the sums of output t % `outputs`; `trees` starts with a round. `more` is as
  /// in `Binner::bin`.
  void add(const RowBinner& binner, Range rows, Index more, Range trees, Sums sums,
           Scratch& scratch) const;

 private:
  void add_tree(Index index, const std::uint8_t* tile, float* sums) const;

  const BinnedTrees& binned_;
  LevelWalk level_walk_;
  LevelPlan plan_;
  Index tile_bytes_;
  Index batch_tiles_;
};

}  // namespace shardboost::cpu
