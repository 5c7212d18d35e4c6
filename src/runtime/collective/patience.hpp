#pragma once

#include <chrono>

namespace shardboost::detail {

/// How long a rank waits for the others: SHARDBOOST_TIMEOUT, or ten minutes.
std::chrono::seconds collective_timeout();

/// Paces a loop that polls. It spins while the wait is short, and later sleeps for a small part of
/// the time so far, so that a long wait takes no core and ends hardly later.
class Patience {
 public:
  explicit Patience(std::chrono::seconds limit,
                    std::chrono::milliseconds sleep_after = std::chrono::milliseconds(4))
      : limit_(limit), sleep_after_(sleep_after) {}

  /// Call between two polls. False once the limit has passed.
  [[nodiscard]] bool pause();
  [[nodiscard]] bool is_sleeping() const { return waited_ > sleep_after_; }

 private:
  using Clock = std::chrono::steady_clock;

  std::chrono::seconds limit_;
  std::chrono::milliseconds sleep_after_;
  Clock::time_point last_ = Clock::now();
  Clock::duration waited_{};
};

}  // namespace shardboost::detail
