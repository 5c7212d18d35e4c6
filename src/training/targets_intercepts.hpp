#pragma once

#include <vector>

#include "training/targets.hpp"

namespace shardboost {

/// Moves each fold's intercepts from their first guess to where its loss is least, for the
/// objectives, offsets and class weights that leave no formula for them.
void fit_intercepts(Shard team, const Problem& problem, const ShardRows& rows,
                    std::vector<FoldTargets>& folds);

}  // namespace shardboost
