#include "runtime/collective/patience.hpp"

#include <algorithm>
#include <thread>
#include <utility>

#include "runtime/environment.hpp"

namespace shardboost::detail {

using namespace std::chrono_literals;

std::chrono::seconds collective_timeout() {
  return std::chrono::seconds(environment_count("SHARDBOOST_TIMEOUT").value_or(600));
}

bool Patience::pause() {
  const Clock::time_point now = Clock::now();
  // The time for which a scheduler suspended the whole job does not count.
  waited_ += std::min<Clock::duration>(now - std::exchange(last_, now), 1s);
  if (is_sleeping()) {
    std::this_thread::sleep_for(std::min<Clock::duration>(waited_ / 128, 1ms));
  } else if (waited_ > 20us) {
    std::this_thread::yield();
  }
  return waited_ < limit_;
}

}  // namespace shardboost::detail
