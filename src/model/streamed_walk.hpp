#pragma once

#include "model/row_binner.hpp"
#include "model/shard_job.hpp"

namespace shardboost {

/// Predicts rows in host memory on a GPU. Host threads bin the next blocks and finish the last ones
/// while it walks those between.
void predict_through_gpu(const ShardJob& job, const BinnedTrees& trees, const RowBinner& binner,
                         const PredictionWriter& writer);

}  // namespace shardboost
