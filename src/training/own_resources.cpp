#include "training/own_resources.hpp"

#include "runtime/cluster/peers.hpp"
#include "shardboost/runtime/cluster.hpp"

namespace shardboost {

Resources own_resources(Resources resources) {
  const Peers peers(resources.cluster);
  if (peers.alone()) return resources;
  const bool chooses = resources.devices == "auto";
  const bool all_have_gpus = peers.all(!chooses || !find_gpus().gpus.empty());
  if (chooses) resources.devices = all_have_gpus ? "cuda" : "cpu";

  const auto shares = peers.cluster()->divide(resources.devices);
  resources.devices.clear();
  for (const Device device : shares[peers.rank()]) {
    resources.devices.append(resources.devices.empty() ? "" : ",").append(device.name());
  }
  if (resources.threads == 0) resources.threads = peers.cluster()->processes()[peers.rank()].cores;
  return resources;
}

}  // namespace shardboost
