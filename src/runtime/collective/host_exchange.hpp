#pragma once

#include "runtime/collective/run.hpp"
#include "runtime/collective/transfer.hpp"

namespace shardboost::detail {

/// A collective on host memory. The shards of a process work in each other's memory, and shard 0
/// takes the result to the other processes.
void exchange_on_host(Run& run, int shard, const Transfer& transfer);

}  // namespace shardboost::detail
