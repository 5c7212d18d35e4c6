#include "shardboost/runtime/device_set.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <stdexcept>
#include <utility>

#include "runtime/back_ends.hpp"
#include "runtime/collective/run_cache.hpp"
#include "runtime/device_list.hpp"
#include "shardboost/runtime/error.hpp"

namespace shardboost {
namespace {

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
  return DeviceSet(parse_devices(text, platform), threads, platform);
}

DeviceSet::DeviceSet(const std::vector<Device>& devices, int threads, const GpuPlatform& platform)
    : DeviceSet(open_streams(devices, threads, platform)) {}

DeviceSet::DeviceSet(std::vector<std::unique_ptr<Stream>> streams) {
  if (streams.empty()) throw InputError("a device set needs at least one device");
  const auto members = std::make_shared<Members>();
  for (int position = 0; position < std::ssize(streams); ++position) {
    members->shards.emplace_back(position);
  }
  members->run_cache.memberships.resize(streams.size());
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
