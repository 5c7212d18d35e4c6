#pragma once

#include <cstdint>

#include "model/branch.hpp"

/// A model as SHAP's kernels read it. `tree_walk.hpp` has the mathematics.
namespace shardboost::shap {

/// A split with its children in the order of the walk: a lone subtree comes first.
struct alignas(16) Split {
  Branch branch;
  /// Each child's share of the cover.
  float first_share;
  float second_share;
  /// Of children that are leaves.
  float first_value;
  float second_value;
  /// The first of its `Coefficient`s, of which there is one for each point of the tree's rule.
  std::uint32_t coefficients;
  /// Of its feature.
  std::int32_t slot;
  /// 1 for the root.
  std::uint8_t level;
  /// The level of the nearest split above on the same feature, or 0.
  std::uint8_t earlier_level;
  /// How many children are not leaves.
  std::uint8_t subtrees;
  bool left_is_first;
};

/// What a split needs at one quadrature point, for a row that has kept to the path at all earlier
/// splits on its feature.
struct alignas(8) Coefficient {
  /// The chance that the feature is known.
  float known;
  /// The derivative of that chance, times the point's weight.
  float slope;
};

struct TreePlan {
  /// Its splits, in preorder.
  std::uint32_t begin;
  std::uint32_t end;
  int points;
};

inline constexpr int no_slot = -1;

/// All pointers are to the memory of one device.
struct Forest {
  /// Round by round, and within a round one for each output.
  const TreePlan* trees;
  const Split* splits;
  const Coefficient* coefficients;
  const std::uint32_t* sets;
  /// For each feature; `no_slot` if no split is on it.
  const std::int32_t* feature_slots;
  /// For interactions, a square by the features' own slots; `no_slot` if no path has both.
  const std::int32_t* pair_slots;
  Index features;
  Index used_features;
  int outputs;
  /// The most splits on a path.
  int levels;
  /// The units of the sums in a leaf value of 1. A power of two.
  float units;
};

/// Totals in whole units, whose bits therefore depend on no order of addition. Each row has, for
/// each output, a slot for each feature in use and then one for each pair. The total of a slot is
/// spread over `copies` words, so that threads can share rows.
struct Sums {
  static constexpr Index tile_rows = 64;

  std::uint64_t* words;
  Index slots;
  Index tiles;
  Index outputs;
  Index copies;

  [[nodiscard]] Index size() const { return copies * outputs * tiles * slots * tile_rows; }

  /// The row's first slot. Its next is `tile_rows` further, and the next row's is adjacent.
  [[nodiscard]] SB_HOST_DEVICE std::uint64_t* of(Index copy, Index output, Index row) const {
    const Index tile = (copy * outputs + output) * tiles + row / tile_rows;
    return words + tile * slots * tile_rows + row % tile_rows;
  }
};

/// Some rounds of a forest, and the sums of some binned rows to add them to.
struct Job {
  Forest forest;
  Range rounds;
  BinPlanes bins;
  Index rows;
  Sums sums;
  bool interactions;
};

}  // namespace shardboost::shap
