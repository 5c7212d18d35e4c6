#pragma once

#include <utility>
#include <vector>

#include "shardboost/runtime/cluster.hpp"
#include "shardboost/runtime/error.hpp"
#include "shardboost/runtime/sharded_vector.hpp"

/// Collectives in which each shard of a vector, in every process, is one rank's buffer.
namespace shardboost {

/// Reduces shards of equal length in place, element by element. Several vectors travel fused.
template <Number First, Number... Rest>
void all_reduce(const Cluster& cluster, ReduceOp op, ShardedVector<First>& first,
                ShardedVector<Rest>&... rest) {
  run_on_shards(cluster, first.devices(), [&](Shard shard) {
    if (((rest.devices() != first.devices()) || ...)) {
      throw InputError("vectors that are reduced together must have the same device set");
    }
    shard.communicator.all_reduce_fused({first.write(shard.id()), rest.write(shard.id())...}, op);
  });
}

/// Overwrites shards of equal length with that of rank `root`.
template <class T>
void broadcast(const Cluster& cluster, ShardedVector<T>& vector, int root = 0) {
  run_on_shards(cluster, vector.devices(),
                [&](Shard shard) { shard.communicator.broadcast(vector.write(shard.id()), root); });
}

/// The vectors of all processes, one after the other, in host memory.
template <class T>
std::vector<T> all_gather(const Cluster& cluster, const ShardedVector<T>& vector) {
  std::vector<T> all;
  run_on_shards(cluster, DeviceSet::cpu(1), [&](Shard process) {
    all = process.communicator.all_gather_host(vector.host()).values;
  });
  return all;
}

}  // namespace shardboost
