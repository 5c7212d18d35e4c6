#pragma once

#include "model/cpu/row_source.hpp"
#include "model/cpu/row_walk.hpp"
#include "model/cpu/tile_walk.hpp"
#include "model/shard_job.hpp"

/// A CPU shard's threads each take a batch of rows all the way from the table to its predictions.
namespace shardboost::cpu {

void predict_rows(const ShardJob& job, const TileWalk& walk, const RowBinner& binner,
                  const PredictionWriter& writer);

/// `Real` is the type of the source's values.
template <class Real>
void predict_rows(const ShardJob& job, const RowWalk<Real>& walk, const RowSource& source,
                  const PredictionWriter& writer);

}  // namespace shardboost::cpu
