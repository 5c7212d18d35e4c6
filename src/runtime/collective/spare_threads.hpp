#pragma once

#include <memory>
#include <mutex>
#include <vector>

#include "runtime/process_local.hpp"
#include "shardboost/runtime/function_ref.hpp"

namespace shardboost::detail {

/// Threads that are kept between calls, for tasks that wait for each other and so, unlike those of
/// a ThreadPool, need a thread each. Calls may overlap and nest.
class SpareThreads {
 public:
  SpareThreads();
  ~SpareThreads();
  SpareThreads(const SpareThreads&) = delete;
  SpareThreads& operator=(const SpareThreads&) = delete;

  /// Runs task 0 on the calling thread. Tasks must not throw. Either all run or none does.
  void run(int tasks, FunctionRef<void(int task)> body);

 private:
  class Worker;
  using Team = std::vector<std::unique_ptr<Worker>>;

  struct Idle {
    std::mutex mutex;
    std::vector<Team> teams;
  };

  ProcessLocal<Idle> idle_;
};

}  // namespace shardboost::detail
