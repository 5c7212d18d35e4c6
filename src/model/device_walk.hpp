#pragma once

#include <cstdint>

#include "data/binner.hpp"
#include "model/binned_trees.hpp"
#include "model/shard_job.hpp"

/// Walks on a shard's device, block by block, so that it needs little memory for any table. The
/// host bins the next block and finishes the last one meanwhile.
namespace shardboost {

void predict_on_device(const ShardJob& job, const BinnedTrees& trees, const Binner& binner,
                       const PredictionWriter& writer);

/// `out` is the whole table's.
void find_leaves(const ShardJob& job, const BinnedTrees& trees, const Binner& binner,
                 std::int32_t* out);

/// `add_trees` for a GPU, with the rows' bins in shared memory. Does nothing and returns false if
/// there are too many planes for that.
bool add_trees_staged(Stream& stream, const Walk& walk, int planes);

}  // namespace shardboost
