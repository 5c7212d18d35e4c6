#pragma once

#include <cstdint>

#include "model/row_binner.hpp"
#include "model/shard_job.hpp"

/// Walks that end on a shard's device, block by block, so that they need little memory for any
/// table. The results, which are the whole table's, are in that device's memory if `on_device`, and
/// else in the host's.
namespace shardboost {

/// For a GPU.
void predict_on_device(const ShardJob& job, const BinnedTrees& trees, const RowBinner& binner,
                       const PredictionWriter& writer, bool on_device);

void find_leaves(const ShardJob& job, const BinnedTrees& trees, const RowBinner& binner,
                 std::int32_t* out, bool on_device);

}  // namespace shardboost
