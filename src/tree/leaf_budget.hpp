#pragma once

#include <cstdint>

#include "shardboost/runtime/buffer.hpp"
#include "tree/growth.hpp"

namespace shardboost {

/// Gives trees that grow level by level the splits that taking one at a time would.
///
/// Each tree lists its splits in the order in which one at a time would make them, as far as the
/// budget goes. A level's splits are merged into that list. Those that land past its end are not
/// made, and earlier ones that are pushed past it are undone. A split only ever moves back, so at
/// the end the list is exact, and a level costs a few launches however many leaves it has.
class LeafBudget {
 public:
  struct Turn {
    /// The higher goes first, and of equals the earlier node. 0 for no split.
    std::uint64_t priority;
    std::uint32_t node;
    /// For one of the level: the listed splits that come before it.
    std::uint32_t gap;
  };

  LeafBudget(Stream& stream, Index trees, Index max_splits);

  /// Comes between the search of a level of up to `nodes` nodes and its splitting.
  void apply(const Growth& growth, Index nodes);

 private:
  Stream& stream_;
  Index capacity_;
  /// Two halves, which take turns to have each tree's list before a level and after it.
  Buffer<Turn> lists_;
  Buffer<Turn> offers_;
};

}  // namespace shardboost
