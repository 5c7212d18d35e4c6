#pragma once

#include "runtime/collective/spare_threads.hpp"

namespace shardboost::detail {

/// What a device set keeps from one run to the next, because it is slow to start.
struct RunCache {
  SpareThreads threads;
};

}  // namespace shardboost::detail
