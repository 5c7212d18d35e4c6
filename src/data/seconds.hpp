#pragma once

#include <cstdint>

namespace shardboost {

/// Dates, times and durations are learnt from as seconds. This gives one instant the same bits in
/// any unit, so that files and data frames agree.
constexpr double to_seconds(std::int64_t ticks, std::int64_t ticks_per_second) {
  const std::int64_t whole = ticks / ticks_per_second;
  return static_cast<double>(whole) +
         static_cast<double>(ticks % ticks_per_second) / static_cast<double>(ticks_per_second);
}

}  // namespace shardboost
