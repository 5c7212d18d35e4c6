#pragma once

#include "data/choose_devices.hpp"
#include "shardboost/model.hpp"

namespace shardboost {

/// Rough times, to choose by between the walks and between devices.
class WalkCosts {
 public:
  /// In seconds, of one core where the host does the work.
  struct Estimate {
    /// All of a `RowWalk`.
    double by_row;
    /// A `TileWalk` takes both of these, and a GPU leaves the first to the host.
    double binning;
    double by_tile;
    /// Sending the trees to a GPU, and waiting for the last block.
    double round_trip;
    /// A GPU's walk, and the bins' way there.
    double on_gpu;
    /// Fetching each row's leaf in each tree from it.
    double leaves_back;

    [[nodiscard]] Durations durations(bool walks_by_row, int threads) const;
    [[nodiscard]] Durations durations_of_leaves(int threads) const;
  };

  explicit WalkCosts(const Model& model);

  /// `in_place` is whether a `RowWalk` can read the rows where they are.
  [[nodiscard]] Estimate estimate(Index rows, Index trees, bool in_place) const;

 private:
  double features_;
  double used_features_ = 0;
  double splits_ = 0;
  /// Of the mean tree.
  double levels_ = 0;
  double planes_picked_ = 0;
};

}  // namespace shardboost
