#pragma once

#include "shardboost/model.hpp"

namespace shardboost {

/// Rough times for one CPU core, to choose by between the walks and between devices.
class WalkCosts {
 public:
  /// In seconds.
  struct Estimate {
    /// All of a `RowWalk`.
    double by_row;
    /// A `TileWalk` takes both of these, and a GPU leaves the first to the host.
    double binning;
    double by_tile;
  };

  explicit WalkCosts(const Model& model);

  /// `in_place` is whether a `RowWalk` can read the rows where they are.
  [[nodiscard]] Estimate estimate(Index rows, Index trees, bool in_place) const;

 private:
  double features_;
  double splits_ = 0;
  /// Of the mean tree.
  double levels_ = 0;
};

}  // namespace shardboost
