#pragma once

#include <cstddef>
#include <memory>
#include <vector>

#include "runtime/collective/gpu_network.hpp"
#include "runtime/collective/spare_threads.hpp"

namespace shardboost::detail {

/// A shard's place in a group of linked GPUs.
struct GpuMembership {
  /// A hash of the group's id; 0 if there is no group.
  std::size_t group = 0;
  /// A hash of where the ranks were when the group was made.
  std::size_t layout = 0;
  /// Null for a shard whose leader is the member.
  std::unique_ptr<GpuLink> link;
};

/// What a device set keeps from one run to the next, because it is slow to start.
struct RunCache {
  SpareThreads threads;
  GpuNetwork* network = nccl_network();
  /// One for each shard.
  std::vector<GpuMembership> memberships;
};

}  // namespace shardboost::detail
