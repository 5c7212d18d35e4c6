#include "model/borrowed_devices.hpp"

#include <algorithm>
#include <atomic>
#include <memory>

#include "data/choose_devices.hpp"

namespace shardboost {
namespace {

struct IdleSet {
  Resources resources;
  DeviceSet devices;
};

/// What is here at exit stays open, since CUDA may shut down first.
std::atomic<IdleSet*> idle_set = nullptr;

/// With the threads counted, and `auto` replaced by a GPU that is running and worth the trip.
Resources settled(const Resources& resources, double core_seconds) {
  constexpr double round_trip_seconds = 5e-4;
  Resources wanted{resources.devices, host_threads(resources)};
  if (wanted.devices == "auto" && core_seconds / wanted.threads > round_trip_seconds) {
    if (const auto gpus = started_gpus(); !gpus.empty()) wanted.devices = gpus[0].name();
  }
  return wanted;
}

DeviceSet reuse_or_open(const Resources& wanted, double core_seconds) {
  // A forked child has no started GPU, and must not touch its parent's streams and threads.
  if (wanted.devices.find("cuda") != std::string::npos && !started_gpus().empty()) {
    const std::unique_ptr<IdleSet> idle(idle_set.exchange(nullptr));
    if (idle && idle->resources.devices == wanted.devices &&
        idle->resources.threads == wanted.threads) {
      return idle->devices;
    }
  }
  return choose_devices(wanted, core_seconds);
}

}  // namespace

BorrowedDevices::BorrowedDevices(const Resources& resources, double core_seconds)
    : wanted_(settled(resources, core_seconds)), devices_(reuse_or_open(wanted_, core_seconds)) {}

bool BorrowedDevices::has_gpu() const {
  return std::ranges::any_of(devices_.shards(),
                             [&](ShardId shard) { return devices_.device(shard).is_gpu(); });
}

BorrowedDevices::~BorrowedDevices() {
  if (!has_gpu()) return;
  delete idle_set.exchange(new (std::nothrow) IdleSet{std::move(wanted_), std::move(devices_)});
}

}  // namespace shardboost
