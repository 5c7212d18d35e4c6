#pragma once

#include <chrono>
#include <string>

#include "shardboost/observer.hpp"

namespace shardboost {

inline constexpr std::chrono::milliseconds progress_interval(100);

/// `train`, `folds`, `trials` or `refit`.
std::string_view name(Progress::Stage stage);

/// A bar with the round, the score and the time so far, to be drawn over the last one.
std::string progress_line(const Progress& progress, double seconds);

}  // namespace shardboost
