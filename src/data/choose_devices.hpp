#pragma once

#include "shardboost/resources.hpp"
#include "shardboost/runtime/device_set.hpp"

namespace shardboost {

/// The devices for work that would take one CPU core about `core_seconds`, and that falls into this
/// many independent `jobs`.
DeviceSet choose_devices(const Resources& resources, double core_seconds, Index jobs = 1);

/// The host threads that `resources` allows.
int host_threads(const Resources& resources);

}  // namespace shardboost
