#pragma once

#include <cstdint>

#include "model/cpu/level_plan.hpp"

namespace shardboost::cpu {

/// Takes a tile's rows through a tree's planned levels. If the tree ends in its leaves, adds their
/// values to `sums`. Else writes the rows' states to `states`, with any second ones after them.
using LevelWalk = void (*)(const LevelPlan& plan, const PlannedTree& tree, const std::uint8_t* tile,
                           float* sums, std::uint8_t* states);

/// Each is null unless this CPU has the instructions, and SHARDBOOST_ISA allows them.
LevelWalk level_walk_with_avx512();
LevelWalk level_walk_with_avx2();

inline LevelWalk best_level_walk() {
  const LevelWalk widest = level_walk_with_avx512();
  return widest != nullptr ? widest : level_walk_with_avx2();
}

}  // namespace shardboost::cpu
