#pragma once

#include "training/engine.hpp"

namespace shardboost {

/// Grows the folds of the engine's problem with these parameters, and then the refit if asked.
CvResult cross_validate(const Problem& problem, Engine& engine, const Parameters& parameters,
                        bool refit);

}  // namespace shardboost
