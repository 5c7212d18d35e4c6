#include "runtime/process_local.hpp"

#include <pthread.h>

namespace shardboost {

std::uint64_t fork_depth() {
  // Written only while the child has one thread.
  static std::uint64_t depth = 0;
  [[maybe_unused]] static const int registered = pthread_atfork(nullptr, nullptr, [] { ++depth; });
  return depth;
}

}  // namespace shardboost
