#pragma once

#include "shardboost/tuning.hpp"
#include "training/engine.hpp"

namespace shardboost {

/// `tune`, on the engine's problem and devices.
TuneResult search(const Problem& problem, Engine& engine, const TuneOptions& options);

}  // namespace shardboost
