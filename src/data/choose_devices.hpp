#pragma once

#include <optional>

#include "shardboost/resources.hpp"
#include "shardboost/runtime/device_set.hpp"

namespace shardboost {

/// About how many seconds some work takes.
struct Durations {
  /// With all the threads that it may use.
  double on_cpu = 0;
  /// On one GPU that is running already.
  double on_gpu = 0;
  /// The independent parts that further GPUs could share.
  Index jobs = 1;
};

/// The devices that finish soonest, the time to start each GPU included. `started` ones cost none,
/// and `present` is called only if starting one might pay, since even listing GPUs starts CUDA.
std::vector<Device> soonest_devices(const Durations& work, const std::vector<Device>& started,
                                    FunctionRef<GpuInventory()> present);

/// `resources` with its threads counted and `auto` replaced. Work on a table that is on a GPU stays
/// on that one.
Resources settle(Resources resources, const Durations& work, std::optional<Device> table_gpu);

DeviceSet choose_devices(const Resources& resources, const Durations& work,
                         std::optional<Device> table_gpu);

/// The host threads that `resources` allows.
int host_threads(const Resources& resources);

}  // namespace shardboost
