#include "runtime/collective/spare_threads.hpp"

#include <atomic>
#include <thread>
#include <utility>

#include "runtime/wait_point.hpp"

namespace shardboost::detail {

class SpareThreads::Worker {
 public:
  Worker(int task, WaitPoint::Manner manner)
      : manner_(manner), thread_([this, task] { serve(task); }) {}

  ~Worker() {
    stopping_ = true;
    posted_.wake_all();
    thread_.join();
  }

  Worker(const Worker&) = delete;
  Worker& operator=(const Worker&) = delete;

  void start(const FunctionRef<void(int)>& body) {
    body_ = &body;
    posted_.wake_all();
  }

  void wait() {
    finished_.wait_until(manner_, [&] { return body_ == nullptr; });
  }

 private:
  void serve(int task) {
    while (true) {
      posted_.wait_until(manner_, [&] { return body_ != nullptr || stopping_; });
      if (stopping_) return;
      (*body_)(task);
      body_ = nullptr;
      finished_.wake_all();
    }
  }

  WaitPoint posted_;
  WaitPoint finished_;
  std::atomic<const FunctionRef<void(int)>*> body_ = nullptr;
  std::atomic<bool> stopping_ = false;
  WaitPoint::Manner manner_;
  std::thread thread_;
};

SpareThreads::SpareThreads() = default;
SpareThreads::~SpareThreads() = default;

void SpareThreads::run(int tasks, FunctionRef<void(int task)> body) {
  if (tasks == 1) return body(0);
  Idle& idle = idle_.get();
  Team team;
  if (const std::lock_guard lock(idle.mutex); !idle.teams.empty()) {
    team = std::move(idle.teams.back());
    idle.teams.pop_back();
  }
  const auto helpers = static_cast<std::size_t>(tasks - 1);
  while (team.size() < helpers) {
    team.push_back(std::make_unique<Worker>(static_cast<int>(team.size()) + 1,
                                            WaitPoint::manner_among(tasks)));
  }

  for (std::size_t helper = 0; helper < helpers; ++helper) team[helper]->start(body);
  body(0);
  for (const auto& worker : team) worker->wait();

  const std::lock_guard lock(idle.mutex);
  idle.teams.push_back(std::move(team));
}

}  // namespace shardboost::detail
