#pragma once

#include <atomic>
#include <chrono>
#include <condition_variable>
#include <cstdint>
#include <mutex>
#include <thread>

#include "shardboost/runtime/thread_pool.hpp"

namespace shardboost {

/// Keeps atomics that different threads write off each other's cache lines.
inline constexpr std::size_t cache_line_bytes = 64;

/// A place to wait for a condition that usually comes true within microseconds: spins, then sleeps.
/// The condition must be read and written through sequentially consistent atomics.
class alignas(cache_line_bytes) WaitPoint {
 public:
  enum class Manner : std::uint8_t {
    /// For a thread that others depend on: giving way could cost it a whole time slice.
    keep_core,
    /// For one that others depend on but whose core they need. It sleeps at once, since a thread
    /// that is woken runs ahead of a busy neighbour, and one that gave way runs after it.
    free_core,
    /// For an idle thread that nobody waits for, which must not take a core from one that has work.
    give_way,
  };

  /// For each of so many threads that wait for each other.
  static Manner manner_among(int threads) {
    static const int cores = available_cores();
    return threads <= cores ? Manner::keep_core : Manner::free_core;
  }

  template <class Condition>
  void wait_until(Manner manner, const Condition& ready) {
    if (spin_until(manner, ready)) return;
    std::unique_lock lock(mutex_);
    woken_.wait(lock, [&] {
      has_sleepers_ = true;
      return ready();
    });
  }

  /// Call after making the condition true. Costs one load when nobody sleeps.
  void wake_all() {
    if (!has_sleepers_) return;
    {
      const std::lock_guard lock(mutex_);
      has_sleepers_ = false;
    }
    woken_.notify_all();
  }

 private:
  template <class Condition>
  static bool spin_until(Manner manner, const Condition& ready) {
    using Clock = std::chrono::steady_clock;
    constexpr std::chrono::microseconds give_way_after{5};
    constexpr std::chrono::microseconds sleep_after{60};
    constexpr int polls_per_clock_reading = 16;

    if (ready()) return true;
    if (manner == Manner::free_core) return false;
    const auto start = Clock::now();
    for (Clock::duration spent{}; spent < sleep_after; spent = Clock::now() - start) {
      if (manner == Manner::give_way && spent > give_way_after) std::this_thread::yield();
      for (int poll = 0; poll < polls_per_clock_reading; ++poll) {
        if (ready()) return true;
        relax();
      }
    }
    return false;
  }

  static void relax() {
#if defined(__x86_64__)
    __builtin_ia32_pause();
#elif defined(__aarch64__)
    asm volatile("yield");
#endif
  }

  std::atomic<bool> has_sleepers_ = false;
  std::mutex mutex_;
  std::condition_variable woken_;
};

}  // namespace shardboost
