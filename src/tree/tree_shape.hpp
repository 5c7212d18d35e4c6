#pragma once

#include <cstdint>

#include "shardboost/parameters.hpp"
#include "shardboost/runtime/config.hpp"

namespace shardboost {

/// The deepest symmetric tree; it has every node of every level.
inline constexpr int max_symmetric_depth = 16;

/// The parameters that decide which steps a tree's growth needs.
struct TreeShape {
  /// For a table of this many rows. Throws InputError for parameters that exclude each other.
  static TreeShape of(const Parameters& parameters, Index rows);

  /// What trees of both shapes need between them. Those of one wave agree on `symmetric`.
  [[nodiscard]] TreeShape with(const TreeShape& other) const;

  [[nodiscard]] Index most_splits() const;
  /// The nodes whose histograms must be in memory at once.
  [[nodiscard]] Index least_slots() const { return symmetric ? Index{1} << (max_depth - 1) : 1; }
  /// Row counts, and on a GPU a level's gains, each take as much as the gradients do.
  [[nodiscard]] Index histograms_per_slot(bool gpu) const {
    return 1 + (min_rows > 0 ? 1 : 0) + (symmetric && gpu ? 1 : 0);
  }

  std::uint32_t max_depth = 0;
  /// 0 if the depth or the rows set the only limit.
  std::uint32_t max_splits = 0;
  /// For a wave: whether some tree has no such budget.
  bool unbudgeted = false;
  /// In a leaf; 0 if rows need not be counted.
  std::int32_t min_rows = 0;
  /// Whether the largest gains are taken first, and not the shallowest nodes.
  bool best_first = false;
  bool symmetric = false;
  /// Whether leaves are anything but plain Newton steps, or rows are counted.
  bool constrained = false;
};

}  // namespace shardboost
