#include "runtime/device_list.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <charconv>
#include <optional>

#include "shardboost/runtime/error.hpp"

namespace shardboost {
namespace {

std::string_view trimmed(std::string_view text) {
  while (text.starts_with(' ')) text.remove_prefix(1);
  while (text.ends_with(' ')) text.remove_suffix(1);
  return text;
}

std::optional<Device> parse_device(std::string_view text) {
  constexpr std::string_view prefix = "cuda:";
  if (text == "cpu") return Device{};
  if (!text.starts_with(prefix)) return std::nullopt;
  int id = 0;
  const char* end = text.data() + text.size();
  const auto [stop, error] = std::from_chars(text.data() + prefix.size(), end, id);
  if (error != std::errc{} || stop != end || id < 0) return std::nullopt;
  return Device::cuda(id);
}

void append_all_gpus(std::vector<Device>& devices, const GpuInventory& inventory) {
  if (inventory.gpus.empty()) {
    throw InputError("the device cuda is not available: " + inventory.absence);
  }
  for (const GpuInfo& gpu : inventory.gpus) devices.push_back(gpu.device);
}

}  // namespace

std::vector<Device> parse_devices(std::string_view text, const GpuPlatform& platform) {
  std::vector<Device> devices;
  for (std::size_t begin = 0; begin <= text.size();) {
    const std::size_t end = std::min(text.find(',', begin), text.size());
    const std::string_view entry = trimmed(text.substr(begin, end - begin));
    if (entry == "cuda") {
      append_all_gpus(devices, platform.inventory());
    } else if (const std::optional<Device> device = parse_device(entry)) {
      devices.push_back(*device);
    } else {
      throw InputError(fmt::format(
          "\"{}\" is not a device; write cpu, cuda or a list such as cuda:0,cuda:2", entry));
    }
    begin = end + 1;
  }
  return devices;
}

GpuInfo find_gpu(Device device, const GpuInventory& inventory) {
  std::vector<std::string> present;
  for (const GpuInfo& gpu : inventory.gpus) {
    if (gpu.device == device) return gpu;
    present.push_back(gpu.device.name());
  }
  throw InputError(fmt::format("the device {} is not available: {}", device.name(),
                               present.empty()
                                   ? inventory.absence
                                   : fmt::format("choose from {}", fmt::join(present, ", "))));
}

}  // namespace shardboost
