#pragma once

#include "training/targets.hpp"
#include "tree/tree_shape.hpp"

namespace shardboost {

/// One model in the making, as one shard sees it: a trial's parameters on a fold's rows.
struct Fit {
  /// Among the trials of its run.
  int trial;
  const Parameters* parameters;
  TreeShape shape;
  const FoldTargets* targets;
  const Binning* binning;
  const BinnedMatrix* matrix;
};

}  // namespace shardboost
