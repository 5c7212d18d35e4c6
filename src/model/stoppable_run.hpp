#pragma once

#include <functional>

#include "shardboost/runtime/communicator.hpp"

namespace shardboost {

/// `run_on_shards` for shards that never wait for each other. Each calls `step` often. That calls
/// `on_step`, if there is one, on the caller's thread alone, and it ends all shards once one of
/// them has thrown.
void run_stoppably(const DeviceSet& devices, const std::function<void()>& on_step,
                   FunctionRef<void(Shard shard, FunctionRef<void()> step)> body);

}  // namespace shardboost
