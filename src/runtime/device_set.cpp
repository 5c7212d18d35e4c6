#include "shardboost/runtime/device_set.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <charconv>
#include <optional>
#include <stdexcept>
#include <utility>

#include "runtime/back_ends.hpp"
#include "runtime/collective/run_cache.hpp"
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

void append_all_gpus(std::vector<Device>& devices, const GpuInventory& inventory) {
  if (inventory.gpus.empty()) {
    throw InputError("the device cuda is not available: " + inventory.absence);
  }
  for (const GpuInfo& gpu : inventory.gpus) devices.push_back(gpu.device);
}

std::vector<std::unique_ptr<Stream>> open_streams(const std::vector<Device>& devices, int threads,
                                                  const GpuPlatform& platform) {
  if (threads < 0) {
    throw InputError(
        fmt::format("threads is {}; give a positive number, or 0 for all cores", threads));
  }
  // A list that is refused must start no GPU.
  for (const Device device : devices) {
    if (device.is_gpu()) find_gpu(device, platform.inventory());
  }
  const int total = threads > 0 ? threads : available_cores();
  std::vector<std::unique_ptr<Stream>> streams;
  streams.reserve(devices.size());
  for (const Device device : devices) {
    const Index share = even_part(total, std::ssize(devices), std::ssize(streams)).size();
    const int own = std::max(1, static_cast<int>(share));
    streams.push_back(device.is_gpu() ? platform.open(find_gpu(device, platform.inventory()), own)
                                      : open_cpu_stream(own));
  }
  return streams;
}

}  // namespace

struct DeviceSet::Members {
  std::vector<std::unique_ptr<Stream>> streams;
  std::vector<ShardId> shards;
  mutable detail::RunCache run_cache;
};

DeviceSet DeviceSet::cpu(int threads) { return DeviceSet({Device{}}, threads); }

DeviceSet DeviceSet::all_gpus(int threads, const GpuPlatform& platform) {
  return parse("cuda", threads, platform);
}

DeviceSet DeviceSet::gpu_range(int first_id, int count, int threads, const GpuPlatform& platform) {
  const GpuInventory inventory = platform.inventory();
  std::vector<Device> devices;
  devices.reserve(inventory.gpus.size());
  // Each id is checked at once, so that a huge count stops at the first absent GPU.
  for (int offset = 0; offset < count; ++offset) {
    devices.push_back(find_gpu(Device::cuda(first_id + offset), inventory).device);
  }
  return DeviceSet(devices, threads, platform);
}

DeviceSet DeviceSet::gpus(const std::vector<int>& ids, int threads, const GpuPlatform& platform) {
  std::vector<Device> devices(ids.size());
  std::transform(ids.begin(), ids.end(), devices.begin(), Device::cuda);
  return DeviceSet(devices, threads, platform);
}

DeviceSet DeviceSet::parse(std::string_view text, int threads, const GpuPlatform& platform) {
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
  return DeviceSet(devices, threads, platform);
}

DeviceSet::DeviceSet(const std::vector<Device>& devices, int threads, const GpuPlatform& platform)
    : DeviceSet(open_streams(devices, threads, platform)) {}

DeviceSet::DeviceSet(std::vector<std::unique_ptr<Stream>> streams) {
  if (streams.empty()) throw InputError("a device set needs at least one device");
  const auto members = std::make_shared<Members>();
  for (int position = 0; position < std::ssize(streams); ++position) {
    members->shards.emplace_back(position);
  }
  members->streams = std::move(streams);
  members_ = members;
}

detail::RunCache& DeviceSet::run_cache() const { return members_->run_cache; }

int DeviceSet::size() const { return static_cast<int>(shards().size()); }

const std::vector<ShardId>& DeviceSet::shards() const { return members_->shards; }

void DeviceSet::check(ShardId shard) const {
  if (shard.index() < shards().size()) return;
  throw std::out_of_range(fmt::format("{} has no shard {}; shards are positions, from 0 to {}",
                                      name(), static_cast<int>(shard.index()), size() - 1));
}

Device DeviceSet::device(ShardId shard) const { return stream(shard).device(); }

Stream& DeviceSet::stream(ShardId shard) const {
  check(shard);
  return *members_->streams[shard.index()];
}

std::string DeviceSet::name() const {
  std::string text;
  for (const auto& stream : members_->streams) {
    if (!text.empty()) text += ',';
    text += stream->device().name();
  }
  return text;
}

void DeviceSet::synchronize() const {
  for (const auto& stream : members_->streams) {
    const std::lock_guard turn(stream->mutex());
    stream->synchronize();
  }
}

}  // namespace shardboost
