#include "data/choose_devices.hpp"

#include <utility>

#include "shardboost/runtime/error.hpp"

namespace shardboost {

int host_threads(const Resources& resources) {
  if (resources.threads < 0) throw InputError("threads must be 0, for all cores, or more");
  return resources.threads == 0 ? available_cores() : resources.threads;
}

DeviceSet choose_devices(const Resources& resources, double core_seconds, Index jobs) {
  const int threads = host_threads(resources);
  if (resources.devices != "auto") return DeviceSet::parse(resources.devices, threads);

  // Even listing GPUs starts CUDA, so a job that is over sooner does not look.
  constexpr double cuda_start_seconds = 0.5;
  if (core_seconds / threads > cuda_start_seconds) {
    constexpr std::pair oldest_supported{7, 5};
    constexpr double cores_per_gpu = 100;
    std::vector<Device> gpus;
    // Each further GPU must save more time than it takes to start.
    const auto seconds_on = [&](Index count) {
      const auto share = static_cast<double>(divide_up(jobs, count)) / static_cast<double>(jobs);
      return core_seconds / cores_per_gpu * share + cuda_start_seconds * static_cast<double>(count);
    };
    Index best = 1;
    for (const GpuInfo& gpu : find_gpus().gpus) {
      if (std::pair{gpu.compute_major, gpu.compute_minor} < oldest_supported) continue;
      gpus.push_back(gpu.device);
      if (seconds_on(std::ssize(gpus)) < seconds_on(best)) best = std::ssize(gpus);
    }
    if (!gpus.empty()) return DeviceSet(std::vector(gpus.begin(), gpus.begin() + best), threads);
  }
  return DeviceSet({Device{}}, threads);
}

}  // namespace shardboost
