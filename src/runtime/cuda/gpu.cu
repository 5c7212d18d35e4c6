#include <unistd.h>

#include <atomic>
#include <cstdint>
#include <limits>
#include <map>
#include <mutex>

#include "runtime/cuda/gpu.cuh"
#include "shardboost/runtime/detail/cuda_check.cuh"

namespace shardboost {

using detail::check_cuda;

namespace {

struct Started {
  std::map<int, Gpu*> gpus;
  std::mutex mutex;
  std::atomic<pid_t> process = 0;
};

Started& started() {
  // Never destroyed: at exit CUDA may shut down first, and a static stream may close last.
  static Started& instance = *new Started;
  return instance;
}

}  // namespace

std::vector<Device> started_gpus() {
  std::vector<Device> devices;
  if (started().process != getpid()) return devices;
  const std::lock_guard lock(started().mutex);
  for (const auto& [id, gpu] : started().gpus) devices.push_back(Device::cuda(id));
  return devices;
}

Gpu& Gpu::get(int id) {
  const std::lock_guard lock(started().mutex);
  if (!started().gpus.contains(id)) {
    started().gpus.emplace(id, new Gpu(id));
    started().process = getpid();
  }
  return *started().gpus.at(id);
}

// A pool of our own, because the settings of the default one belong to the application.
Gpu::Gpu(int id) : id_(id), context_(id) {
  const PrimaryContext::Guard guard(context_);
  cudaMemPoolProps properties{};
  properties.allocType = cudaMemAllocationTypePinned;
  properties.location.type = cudaMemLocationTypeDevice;
  properties.location.id = id;
  check_cuda(cudaMemPoolCreate(&memory_pool_, &properties), "create a memory pool");
  // Past its threshold a pool unmaps idle memory at every synchronisation, in the middle of a run.
  std::uint64_t threshold = std::numeric_limits<std::uint64_t>::max();
  check_cuda(cudaMemPoolSetAttribute(memory_pool_, cudaMemPoolAttrReleaseThreshold, &threshold),
             "set up a memory pool");
}

void Gpu::open_to(int peer) {
  if (peer == id_) return;
  const std::lock_guard lock(peers_mutex_);
  if (!peers_.insert(peer).second) return;
  cudaMemAccessDesc access{};
  access.location.type = cudaMemLocationTypeDevice;
  access.location.id = peer;
  access.flags = cudaMemAccessFlagsProtReadWrite;
  // It fails between GPUs that have no direct link, and their copies then go through the host.
  if (cudaMemPoolSetAccess(memory_pool_, &access, 1) != cudaSuccess) cudaGetLastError();
}

std::size_t Gpu::free_memory() const {
  constexpr const char* action = "measure free memory";
  std::size_t free = 0;
  std::size_t total = 0;
  std::uint64_t held = 0;
  std::uint64_t used = 0;
  check_cuda(cudaMemGetInfo(&free, &total), action);
  check_cuda(cudaMemPoolGetAttribute(memory_pool_, cudaMemPoolAttrReservedMemCurrent, &held),
             action);
  check_cuda(cudaMemPoolGetAttribute(memory_pool_, cudaMemPoolAttrUsedMemCurrent, &used), action);
  // Another stream may allocate between the two readings.
  return free + (held > used ? held - used : 0);
}

void Gpu::trim() noexcept {
  constexpr std::size_t kept_bytes = std::size_t{256} << 20;
  cudaMemPoolTrimTo(memory_pool_, kept_bytes);
}

}  // namespace shardboost
