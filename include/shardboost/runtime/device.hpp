#pragma once

#include <cstddef>
#include <cstdint>
#include <string>
#include <vector>

namespace shardboost {

enum class DeviceKind : std::uint8_t { cpu, cuda };

/// A device's identity on this machine. Its position in a device set is a ShardId.
struct Device {
  DeviceKind kind = DeviceKind::cpu;
  int id = 0;

  static constexpr Device cuda(int id) { return {DeviceKind::cuda, id}; }

  [[nodiscard]] bool is_gpu() const { return kind == DeviceKind::cuda; }
  /// `cpu` or `cuda:N`.
  [[nodiscard]] std::string name() const;
  friend bool operator==(const Device&, const Device&) = default;
};

struct GpuInfo {
  Device device;
  std::string model;
  std::size_t memory_bytes = 0;
  int multiprocessors = 0;
  int compute_major = 0;
  int compute_minor = 0;
  /// The same in every process, whatever its `device` is there.
  std::string uuid = {};
};

/// The GPUs that CUDA shows to this process. Listing them creates no context.
struct GpuInventory {
  std::vector<GpuInfo> gpus;
  /// Why `gpus` is empty, in words for a user: built without CUDA, no driver, none visible.
  std::string absence;
};

GpuInventory find_gpus();

/// The GPUs on which this process has opened a stream, so that the next one opens quickly. Asking
/// does not start CUDA. A forked child has none.
std::vector<Device> started_gpus();

}  // namespace shardboost
