#pragma once

#include <string_view>
#include <vector>

#include "shardboost/runtime/gpu_platform.hpp"

namespace shardboost {

/// The devices that a text names, as `DeviceSet::parse` reads it. They may be absent.
std::vector<Device> parse_devices(std::string_view text, const GpuPlatform& platform);

/// Throws InputError, with the GPUs that there are, if it is absent.
GpuInfo find_gpu(Device device, const GpuInventory& inventory);

}  // namespace shardboost
