#include "runtime/cluster/placement.hpp"

#include <algorithm>
#include <map>

namespace shardboost::detail {

void number_nodes(std::vector<Process>& processes, const std::vector<std::string>& machines) {
  struct Node {
    int number;
    int processes = 0;
  };
  std::map<std::string, Node> nodes;
  for (std::size_t rank = 0; rank < processes.size(); ++rank) {
    Node& node = nodes.emplace(machines[rank], Node{static_cast<int>(nodes.size())}).first->second;
    processes[rank].node = node.number;
    processes[rank].local_rank = node.processes++;
  }
}

int share_of_cores(const std::vector<std::vector<int>>& cores_by_local_rank, int local_rank,
                   std::optional<Index> quota) {
  std::map<int, int> users;
  for (const std::vector<int>& cores : cores_by_local_rank) {
    for (const int core : cores) ++users[core];
  }
  double share = 1e-6;  // So that thirds add up to a whole.
  for (const int core : cores_by_local_rank[static_cast<std::size_t>(local_rank)]) {
    share += 1.0 / users[core];
  }
  auto whole = static_cast<Index>(share);
  if (quota) whole = std::min(whole, *quota / std::ssize(cores_by_local_rank));
  return std::max(1, static_cast<int>(whole));
}

std::vector<Device> share_of_devices(const std::vector<Device>& named,
                                     const std::vector<std::string>& gpus_by_local_rank,
                                     int local_rank) {
  const auto own = gpus_by_local_rank.begin() + local_rank;
  const Index rivals = std::ranges::count(gpus_by_local_rank, *own);
  const Index place = std::count(gpus_by_local_rank.begin(), own, *own);
  const Index gpus = std::ranges::count_if(named, &Device::is_gpu);
  const Index shared_gpu = place * gpus / rivals;
  const Range taken =
      gpus >= rivals ? even_part(gpus, rivals, place) : Range{shared_gpu, shared_gpu + 1};

  std::vector<Device> share;
  Index gpu = 0;
  for (const Device device : named) {
    if (!device.is_gpu() || (gpu >= taken.begin && gpu < taken.end)) share.push_back(device);
    if (device.is_gpu()) ++gpu;
  }
  return share;
}

}  // namespace shardboost::detail
