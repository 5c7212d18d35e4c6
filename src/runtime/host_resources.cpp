#include "runtime/host_resources.hpp"

#include <sched.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <fstream>
#include <string>

#include "runtime/control_group.hpp"
#include "shardboost/runtime/thread_pool.hpp"

namespace shardboost {
namespace {

const ControlGroupLimits& container_limits() {
  static const ControlGroupLimits limits =
      read_control_group_limits("/proc/self/cgroup", "/sys/fs/cgroup");
  return limits;
}

using AffinityMask = std::array<cpu_set_t, 16>;

AffinityMask affinity_mask() {
  // One cpu_set_t holds 1024 CPUs, and the call fails on a machine that could have more.
  AffinityMask mask{};
  sched_getaffinity(0, sizeof mask, mask.data());
  return mask;
}

}  // namespace

std::string host_name() {
  std::array<char, 256> name{};
  gethostname(name.data(), name.size() - 1);
  return name.data();
}

std::string boot_id() {
  std::string id;
  std::ifstream("/proc/sys/kernel/random/boot_id") >> id;
  return id;
}

std::vector<int> allowed_cores() {
  const AffinityMask mask = affinity_mask();
  std::vector<int> cores;
  for (std::size_t core = 0; core < mask.size() * CPU_SETSIZE; ++core) {
    if (CPU_ISSET_S(core, sizeof mask, mask.data())) cores.push_back(static_cast<int>(core));
  }
  return cores;
}

std::optional<Index> core_quota() { return container_limits().cores; }

int available_cores() {
  const AffinityMask mask = affinity_mask();
  const Index cores = std::max(1, CPU_COUNT_S(sizeof mask, mask.data()));
  return static_cast<int>(std::min(cores, core_quota().value_or(cores)));
}

std::size_t host_memory_limit() {
  static const Index installed = sysconf(_SC_PHYS_PAGES) * sysconf(_SC_PAGESIZE);
  return static_cast<std::size_t>(
      std::min(installed, container_limits().memory_bytes.value_or(installed)));
}

std::size_t free_host_memory() {
  std::ifstream report("/proc/meminfo");
  std::string key;
  std::string unit;
  std::size_t kibibytes = 0;
  while (report >> key >> kibibytes && std::getline(report, unit)) {
    if (key == "MemAvailable:") return std::min(kibibytes * 1024, host_memory_limit());
  }
  return host_memory_limit();
}

}  // namespace shardboost
