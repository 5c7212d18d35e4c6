#pragma once

#include "data/choose_devices.hpp"
#include "training/problem.hpp"

namespace shardboost {

/// Roughly how long so many fits of a problem take, to choose devices by.
Durations estimate_run(const Problem& problem, Index fits, int threads);

}  // namespace shardboost
