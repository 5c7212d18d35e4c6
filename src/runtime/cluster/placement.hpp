#pragma once

#include <optional>
#include <string>
#include <vector>

#include "shardboost/runtime/cluster.hpp"

/// Who gets what on a node. It is arithmetic alone, so every process comes to the same answers.
namespace shardboost::detail {

/// Sets `node`, in order of appearance, and `local_rank` from a name for each process's machine.
void number_nodes(std::vector<Process>& processes, const std::vector<std::string>& machines);

/// A process's share of its cores, each of which is divided among all on the node that may run on
/// it. `quota` is the CPU share of the container, which they are taken to have in common.
int share_of_cores(const std::vector<std::vector<int>>& cores_by_local_rank, int local_rank,
                   std::optional<Index> quota);

/// A process's part of the devices that it named. `gpus_by_local_rank` identifies, for each process
/// of the node, the physical GPUs among those that it named.
std::vector<Device> share_of_devices(const std::vector<Device>& named,
                                     const std::vector<std::string>& gpus_by_local_rank,
                                     int local_rank);

}  // namespace shardboost::detail
