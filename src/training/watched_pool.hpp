#pragma once

#include <functional>

#include "shardboost/runtime/thread_pool.hpp"

namespace shardboost {

/// A pool whose loops let the caller interrupt them, through `Observer::on_step`. Borrows both.
class WatchedPool {
 public:
  WatchedPool(ThreadPool& pool, const std::function<void()>& on_step)
      : pool_(pool), on_step_(on_step) {}

  [[nodiscard]] int size() const { return pool_.size(); }

  /// For a long loop on the caller's thread to call now and then. It may throw.
  void step() const {
    if (on_step_) on_step_();
  }

  void run(Index tasks, FunctionRef<void(Index task, int worker)> body) const {
    run_ranges(tasks, 1, [&](Range task, int worker) { body(task.begin, worker); });
  }

  void run_ranges(Index count, Index grain, FunctionRef<void(Range, int worker)> body) const {
    pool_.run_ranges(count, grain, [&](Range range, int worker) {
      if (worker == 0) step();
      body(range, worker);
    });
  }

 private:
  ThreadPool& pool_;
  const std::function<void()>& on_step_;
};

}  // namespace shardboost
