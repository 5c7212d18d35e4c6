#include "model/stoppable_run.hpp"

#include <atomic>
#include <chrono>
#include <condition_variable>
#include <exception>
#include <mutex>

namespace shardboost {
namespace {

struct Stopped : std::exception {};

}  // namespace

void run_stoppably(const DeviceSet& devices, const std::function<void()>& on_step,
                   FunctionRef<void(Shard shard, FunctionRef<void()> step)> body) {
  std::atomic<bool> stopped = false;
  std::mutex mutex;
  std::condition_variable finished;
  int running = devices.size();
  const auto all_finish_soon = [&] {
    std::unique_lock lock(mutex);
    return finished.wait_for(lock, std::chrono::milliseconds(50), [&] { return running == 0; });
  };

  run_on_shards(devices, [&](Shard shard) {
    const bool on_callers_thread = shard.communicator.rank() == 0;
    const auto step = [&] {
      if (stopped) throw Stopped{};
      if (on_callers_thread && on_step) on_step();
    };
    try {
      body(shard, step);
      {
        const std::lock_guard lock(mutex);
        --running;
      }
      finished.notify_one();
      // A GPU may finish long before a CPU beside it.
      while (on_callers_thread && !all_finish_soon()) step();
    } catch (const Stopped&) {
      return;  // The cause reaches the caller from its own shard.
    } catch (...) {
      stopped = true;
      throw;
    }
  });
}

}  // namespace shardboost
