#pragma once

#include <vector>

#include "shardboost/runtime/config.hpp"

namespace shardboost {

/// The rows of this shard that one fit holds out, packed, in device memory, in table order.
/// Other shards may have more rows of the same part, or all of them. A query is never cut.
struct ScoredRows {
  /// The parts of a pool are also scored together: a pool is a trial and its parts are folds; or it
  /// is a validation set, with one part. A shard names each part once at most.
  int pool = 0;
  int part = 0;
  Index count = 0;
  /// The model's sums, without offsets: `count` for each output. Rewritten before each round is
  /// scored. All else is fixed, and ready when the evaluator is made.
  const float* margins = nullptr;
  /// In the fit's units; see `Link`.
  const float* labels = nullptr;
  /// In one unit for the whole pool. Null if all are 1.
  const float* weights = nullptr;
  /// As in the fit's model.
  double centre = 0;
  double scale = 1;
  /// As the user gave them; null if there are none.
  const double* offsets = nullptr;
  /// In host memory: the first row of each query, and then `count`. Empty if there are no queries.
  std::vector<Index> query_bounds = {};
};

/// One metric's value for one pool. NaN where it is not defined, as for a part with no rows.
struct Score {
  double pooled = 0;
  std::vector<double> by_part;
};

}  // namespace shardboost
