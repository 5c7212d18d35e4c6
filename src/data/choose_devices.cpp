#include "data/choose_devices.hpp"

#include <algorithm>
#include <utility>

#include "shardboost/runtime/error.hpp"

namespace shardboost {

int host_threads(const Resources& resources) {
  if (resources.threads < 0) throw InputError("threads must be 0, for all cores, or more");
  return resources.threads == 0 ? available_cores() : resources.threads;
}

std::vector<Device> soonest_devices(const Durations& work, const std::vector<Device>& started,
                                    FunctionRef<GpuInventory()> present) {
  // The driver, a context, kernels and pinned memory, and closing them at exit.
  constexpr double start_seconds = 0.35;
  constexpr std::pair oldest_supported{7, 5};
  const auto seconds_on = [&](Index gpus) {
    if (gpus == 0) return work.on_cpu;
    const auto new_gpus = static_cast<double>(std::max<Index>(0, gpus - std::ssize(started)));
    const auto turns = static_cast<double>(divide_up(work.jobs, gpus));
    return work.on_gpu * turns / static_cast<double>(work.jobs) + start_seconds * new_gpus;
  };
  const auto best_count = [&](Index most) {
    Index best = 0;
    for (Index gpus = 1; gpus <= std::min(most, work.jobs); ++gpus) {
      if (seconds_on(gpus) < seconds_on(best)) best = gpus;
    }
    return best;
  };

  std::vector<Device> gpus = started;
  if (best_count(work.jobs) > std::ssize(started)) {
    for (const GpuInfo& gpu : present().gpus) {
      if (std::pair{gpu.compute_major, gpu.compute_minor} < oldest_supported) continue;
      if (std::ranges::count(started, gpu.device) == 0) gpus.push_back(gpu.device);
    }
  }
  gpus.resize(best_count(std::ssize(gpus)));
  return gpus.empty() ? std::vector{Device{}} : gpus;
}

Resources settle(Resources resources, const Durations& work, std::optional<Device> table_gpu) {
  resources.threads = host_threads(resources);
  if (resources.devices != "auto") return resources;
  resources.devices.clear();
  const auto present = [] { return find_gpus(); };
  for (const Device device :
       table_gpu ? std::vector{*table_gpu} : soonest_devices(work, started_gpus(), present)) {
    if (!resources.devices.empty()) resources.devices += ',';
    resources.devices += device.name();
  }
  return resources;
}

DeviceSet choose_devices(const Resources& resources, const Durations& work,
                         std::optional<Device> table_gpu) {
  const Resources settled = settle(resources, work, table_gpu);
  return DeviceSet::parse(settled.devices, settled.threads);
}

}  // namespace shardboost
