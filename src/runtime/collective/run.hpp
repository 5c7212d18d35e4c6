#pragma once

#include <atomic>
#include <vector>

#include "runtime/collective/process_link.hpp"
#include "runtime/collective/shard_group.hpp"
#include "shardboost/runtime/device_set.hpp"

namespace shardboost::detail {

/// What the shards of one process share during one `run_on_shards`.
struct Run {
  /// `processes` is null if this is the only one.
  Run(const DeviceSet& devices, ProcessLink* processes);

  /// Calls `body` for each of this process's shards, and rethrows the first one's exception.
  void execute(FunctionRef<void(Shard)> body);

  [[nodiscard]] int ranks() const { return static_cast<int>(first_ranks.back()); }
  [[nodiscard]] int leader(int shard) const { return leaders[static_cast<std::size_t>(shard)]; }

  /// A step of `group`, in which shard 0 meets the other processes.
  void meet_processes(int shard, const Call& call) const {
    if (shard == 0 && processes != nullptr) processes->meet(call);
  }

  ShardGroup group;
  const DeviceSet& devices;
  ProcessLink* processes;
  /// The rank of each process's shard 0, and last the number of ranks.
  std::vector<Index> first_ranks;
  int first_rank = 0;
  /// For each shard, the first shard on the same GPU, which speaks for all that are on it.
  std::vector<int> leaders;
  bool has_followers = false;
  /// Tells the other leaders to stop waiting for their links.
  std::atomic<bool> gpu_link_failed = false;
};

}  // namespace shardboost::detail
