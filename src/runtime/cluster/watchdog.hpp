#pragma once

#include <atomic>
#include <chrono>
#include <cstdint>
#include <string>
#include <thread>

namespace shardboost::detail {

/// Writes an error to standard error in one piece, for when no exception can carry it.
void print_last_words(const std::string& cause);

/// Ends the process if a call that cannot be interrupted, such as most of MPI's, takes too long.
class Watchdog {
 public:
  /// Watches the calls in a scope. Scopes do not overlap.
  class Watch {
   public:
    explicit Watch(Watchdog& watchdog) : edges_(watchdog.edges_) { ++edges_; }
    ~Watch() { ++edges_; }
    Watch(const Watch&) = delete;
    Watch& operator=(const Watch&) = delete;

   private:
    std::atomic<std::uint64_t>& edges_;
  };

  Watchdog(std::chrono::seconds limit, std::string cause);

 private:
  /// Odd within a watched scope.
  std::atomic<std::uint64_t> edges_ = 0;
  std::jthread thread_;
};

}  // namespace shardboost::detail
