#pragma once

#include <cstdint>

#include "shardboost/runtime/buffer.hpp"
#include "tree/growth.hpp"

namespace shardboost {

/// Finds, for each symmetric tree, the one split that gains most over all nodes of a level.
///
/// A level's nodes are divided into parts in a way that no device changes. Each part adds up its
/// nodes' gains for every cut, in order, and the parts are then added in order. Categories keep the
/// order that the root gave them.
class LevelSearch {
 public:
  /// What a tree needs besides its histograms, in units of one.
  static constexpr Index parts_per_level = 16;

  /// A cut's gain with missing values on the right, and on the left.
  struct Gains {
    float by_side[2];
  };

  LevelSearch(Stream& stream, Index trees, Index histogram_cells);

  /// Offers the split to each node. The histograms of all must be in their slots.
  void apply(const Growth& growth);

 private:
  Stream& stream_;
  Buffer<Gains> gains_;
  Buffer<std::uint64_t> winners_;
};

}  // namespace shardboost
