#pragma once

#include <cstddef>

#include "training/problem.hpp"

namespace shardboost {

/// A hash of all that fits see of a problem's table: its bins, its labels and its folds.
std::size_t fingerprint(const Problem& problem);

}  // namespace shardboost
