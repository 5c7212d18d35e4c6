#include <cuda_runtime.h>

#include <string>

#include "shardboost/runtime/detail/cuda_check.cuh"
#include "shardboost/runtime/device.hpp"

namespace shardboost {
namespace {

std::string explain_absence(cudaError_t status) {
  if (status == cudaSuccess || status == cudaErrorNoDevice) {
    return "no GPU is visible to this process";
  }
  if (status != cudaErrorInsufficientDriver) {
    return std::string("CUDA failed to start: ") + cudaGetErrorString(status);
  }
  int driver_version = 0;
  cudaDriverGetVersion(&driver_version);
  if (driver_version == 0) return "no NVIDIA driver is installed";
  return "the NVIDIA driver is too old for CUDA " + std::to_string(CUDART_VERSION / 1000);
}

std::string hexadecimal(const cudaUUID_t& uuid) {
  constexpr const char* digits = "0123456789abcdef";
  std::string text;
  for (const unsigned char byte : uuid.bytes) text += {digits[byte / 16], digits[byte % 16]};
  return text;
}

GpuInfo describe_gpu(int id) {
  cudaDeviceProp properties{};
  detail::check_cuda(cudaGetDeviceProperties(&properties, id), "describe a GPU");
  return {.device = {DeviceKind::cuda, id},
          .model = properties.name,
          .memory_bytes = properties.totalGlobalMem,
          .multiprocessors = properties.multiProcessorCount,
          .compute_major = properties.major,
          .compute_minor = properties.minor,
          .uuid = hexadecimal(properties.uuid)};
}

GpuInventory take_inventory() {
  GpuInventory inventory;
  int count = 0;
  const cudaError_t status = cudaGetDeviceCount(&count);
  if (status != cudaSuccess || count == 0) {
    inventory.absence = explain_absence(status);
    return inventory;
  }
  for (int id = 0; id < count; ++id) inventory.gpus.push_back(describe_gpu(id));
  return inventory;
}

}  // namespace

GpuInventory find_gpus() {
  // CUDA fixes the list when it starts, and describing a GPU can take milliseconds.
  static const GpuInventory inventory = take_inventory();
  return inventory;
}

}  // namespace shardboost
