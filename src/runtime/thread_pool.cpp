#include "shardboost/runtime/thread_pool.hpp"

#include <algorithm>
#include <atomic>
#include <cassert>
#include <cstdint>
#include <string>
#include <thread>
#include <utility>
#include <vector>

#include "runtime/first_failure.hpp"
#include "runtime/process_local.hpp"
#include "runtime/wait_point.hpp"
#include "shardboost/runtime/error.hpp"

namespace shardboost {
namespace {

using TaskBody = FunctionRef<void(Index task, int worker)>;

/// The pool whose tasks a thread is running, and as which worker.
struct Seat {
  const void* pool = nullptr;
  int worker = 0;
};

thread_local Seat current_seat;

class SeatGuard {
 public:
  explicit SeatGuard(Seat seat) : previous_(std::exchange(current_seat, seat)) {}
  ~SeatGuard() { current_seat = previous_; }
  SeatGuard(const SeatGuard&) = delete;
  SeatGuard& operator=(const SeatGuard&) = delete;

 private:
  Seat previous_;
};

/// A pool's threads in one process, and the loop that they share.
class Crew {
 public:
  explicit Crew(int size) : shares_(size), size_(size) {}

  ~Crew() {
    stopping_ = true;
    loop_posted_.wake_all();
    for (std::thread& thread : threads_) thread.join();
  }

  Crew(const Crew&) = delete;
  Crew& operator=(const Crew&) = delete;

  void run(Index tasks, TaskBody body) {
    const bool alone = tasks <= 1 || size_ == 1 || current_seat.pool != nullptr;
    const int worker = current_seat.pool == this ? current_seat.worker : 0;
    const SeatGuard seat({this, worker});
    if (alone) {
      for (Index task = 0; task < tasks; ++task) body(task, worker);
    } else {
      share(tasks, body);
    }
  }

  void run_shares(FunctionRef<void(Index share)> body) {
    if (size_ == 1 || current_seat.pool != nullptr) {
      return run(size_, [&](Index task, int /*worker*/) { body(task); });
    }
    const std::uint64_t loop = loop_.number + 1;
    run(size_, [this, loop, body](Index /*task*/, int worker) {
      auto share = static_cast<std::size_t>(worker);
      while (shares_[share].taken_in_loop.exchange(loop, std::memory_order_relaxed) == loop) {
        share = (share + 1) % shares_.size();
      }
      body(static_cast<Index>(share));
    });
  }

 private:
  void share(Index tasks, const TaskBody& body) {
    start_threads(std::min<Index>(tasks, size_) - 1);
    unfinished_.store(tasks, std::memory_order_relaxed);
    loop_.body = &body;
    loop_.tasks = tasks;
    loop_.unclaimed.store(tasks, std::memory_order_release);
    ++loop_.number;
    loop_posted_.wake_all();

    work(0);
    loop_finished_.wait_until(WaitPoint::Manner::keep_core, [&] { return unfinished_ == 0; });
    failure_.rethrow_and_clear();
  }

  void start_threads(Index count) {
    while (std::ssize(threads_) < count) {
      threads_.emplace_back(&Crew::serve, this, static_cast<int>(threads_.size()) + 1);
    }
  }

  void serve(int worker) {
    const SeatGuard seat({this, worker});
    while (!stopping_) {
      const std::uint64_t seen = loop_.number;
      work(worker);
      loop_posted_.wait_until(WaitPoint::Manner::give_way,
                              [&] { return loop_.number != seen || stopping_; });
    }
  }

  // Claims count down, so a worker learns that it has a task before it reads anything else of the
  // loop. One that comes late either gets nothing or joins the next loop; nobody waits for it.
  void work(int worker) {
    Index finished = 0;
    for (Index left = claim(); left > 0; left = claim(), ++finished) {
      const Index task = loop_.tasks - left;
      if (failure_.precedes(task)) continue;
      try {
        (*loop_.body)(task, worker);
      } catch (...) {
        failure_.record_current(task);
      }
    }
    if (finished > 0 && unfinished_.fetch_sub(finished) == finished) loop_finished_.wake_all();
  }

  // Reading first lets the workers that finish together share the line instead of queueing for it.
  Index claim() {
    if (loop_.unclaimed.load(std::memory_order_relaxed) <= 0) return 0;
    return loop_.unclaimed.fetch_sub(1, std::memory_order_acquire);
  }

  /// Stays in its worker's cache from loop to loop.
  struct alignas(cache_line_bytes) Share {
    std::atomic<std::uint64_t> taken_in_loop = 0;
  };

  /// All that a worker needs to start arrives in one cache line.
  struct alignas(cache_line_bytes) Loop {
    std::atomic<std::uint64_t> number = 0;
    std::atomic<Index> unclaimed = 0;
    Index tasks = 0;
    const TaskBody* body = nullptr;
  };

  Loop loop_;
  alignas(cache_line_bytes) std::atomic<Index> unfinished_ = 0;
  FirstFailure failure_;
  WaitPoint loop_posted_;
  WaitPoint loop_finished_;
  std::vector<Share> shares_;
  std::vector<std::thread> threads_;
  int size_;
  std::atomic<bool> stopping_ = false;
};

}  // namespace

class ThreadPool::Workers {
 public:
  explicit Workers(int size) : size_(size) {}

  [[nodiscard]] int size() const { return size_; }
  Crew& crew() { return crew_.get(size_); }

 private:
  ProcessLocal<Crew> crew_;
  int size_;
};

ThreadPool::ThreadPool(int threads) : workers_(std::make_unique<Workers>(threads)) {
  if (threads < 1) {
    throw InputError("a thread pool needs at least one thread, not " + std::to_string(threads));
  }
}

ThreadPool::~ThreadPool() = default;

int ThreadPool::size() const { return workers_->size(); }

void ThreadPool::run(Index tasks, TaskBody body) { workers_->crew().run(tasks, body); }

void ThreadPool::run_shares(FunctionRef<void(Index share)> body) {
  workers_->crew().run_shares(body);
}

void ThreadPool::run_ranges(Index count, Index grain, FunctionRef<void(Range, int worker)> body) {
  assert(grain > 0);
  run(divide_up(count, grain), [&](Index task, int worker) {
    body({task * grain, std::min(count, (task + 1) * grain)}, worker);
  });
}

}  // namespace shardboost
