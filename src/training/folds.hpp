#pragma once

#include "training/fold_plan.hpp"

namespace shardboost {

inline std::vector<std::int32_t> assign_folds(const Labels& labels, int folds, std::uint64_t seed,
                                              ThreadPool& pool) {
  return FoldPlan({.count = folds}, labels, seed, pool, nullptr).fold_ids();
}

}  // namespace shardboost
