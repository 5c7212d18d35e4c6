#include "model/borrowed_devices.hpp"

#include <algorithm>
#include <atomic>
#include <memory>

namespace shardboost {
namespace {

struct IdleSet {
  Resources resources;
  DeviceSet devices;
};

/// What is here at exit stays open, since CUDA may shut down first.
std::atomic<IdleSet*> idle_set = nullptr;

DeviceSet reuse_or_open(const Resources& wanted) {
  // A forked child has no started GPU, and must not touch its parent's streams and threads.
  if (wanted.devices.find("cuda") != std::string::npos && !started_gpus().empty()) {
    const std::unique_ptr<IdleSet> idle(idle_set.exchange(nullptr));
    if (idle && idle->resources.devices == wanted.devices &&
        idle->resources.threads == wanted.threads) {
      return idle->devices;
    }
  }
  return DeviceSet::parse(wanted.devices, wanted.threads);
}

}  // namespace

BorrowedDevices::BorrowedDevices(const Resources& resources, std::optional<Device> table_gpu,
                                 const Durations& work)
    : wanted_(settle(resources, work, table_gpu)), devices_(reuse_or_open(wanted_)) {}

bool BorrowedDevices::has_gpu() const {
  return std::ranges::any_of(devices_.shards(),
                             [&](ShardId shard) { return devices_.device(shard).is_gpu(); });
}

BorrowedDevices::~BorrowedDevices() {
  if (!has_gpu()) return;
  delete idle_set.exchange(new (std::nothrow) IdleSet{std::move(wanted_), std::move(devices_)});
}

}  // namespace shardboost
