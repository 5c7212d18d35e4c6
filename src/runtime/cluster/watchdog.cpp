#include "runtime/cluster/watchdog.hpp"

#include <condition_variable>
#include <cstdio>
#include <cstdlib>
#include <mutex>
#include <utility>

namespace shardboost::detail {

void print_last_words(const std::string& cause) {
  std::fputs(("shardboost: " + cause + "\n").c_str(), stderr);
}

Watchdog::Watchdog(std::chrono::seconds limit, std::string cause)
    : thread_([this, limit, cause = std::move(cause)](const std::stop_token& stop) {
        // It counts ticks, so that the time for which the whole job was suspended does not count.
        constexpr std::chrono::milliseconds tick{250};
        std::mutex mutex;
        std::condition_variable_any stopped;
        std::unique_lock lock(mutex);
        std::uint64_t seen = 0;
        for (std::chrono::milliseconds stuck{}; stuck < limit;) {
          if (stopped.wait_for(lock, stop, tick, [&] { return stop.stop_requested(); })) return;
          const std::uint64_t edges = edges_;
          const bool same_call = std::exchange(seen, edges) == edges && edges % 2 == 1;
          stuck = same_call ? stuck + tick : std::chrono::milliseconds();
        }
        print_last_words(cause);
        std::_Exit(EXIT_FAILURE);
      }) {}

}  // namespace shardboost::detail
