#include "shardboost/runtime/device_pool.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <atomic>
#include <thread>
#include <utility>

#include "runtime/first_failure.hpp"
#include "shardboost/runtime/error.hpp"

namespace shardboost {

DevicePool::Lease::Lease(DevicePool& pool, Entry& entry) : pool_(&pool), entry_(&entry) {
  entry.idle.reserve(entry.leases + 1);  // So that giving a lease back cannot fail.
  ++entry.leases;
}

DevicePool::Lease::Lease(Lease&& other) noexcept
    : pool_(other.pool_),
      entry_(std::exchange(other.entry_, nullptr)),
      devices_(std::exchange(other.devices_, std::nullopt)) {}

DevicePool::Lease& DevicePool::Lease::operator=(Lease&& other) noexcept {
  Lease taken(std::move(other));
  std::swap(pool_, taken.pool_);
  std::swap(entry_, taken.entry_);
  std::swap(devices_, taken.devices_);
  return *this;
}

DevicePool::Lease::~Lease() {
  if (entry_ == nullptr) return;
  const std::lock_guard lock(pool_->mutex_);
  if (devices_) entry_->idle.push_back(std::move(*devices_));
  --entry_->leases;
  pool_->returned_.notify_all();
}

Device DevicePool::Lease::device() const { return pool_->devices_.device(entry_->shard); }

const DeviceSet& DevicePool::Lease::devices() const {
  const std::lock_guard lock(pool_->mutex_);
  if (devices_) return *devices_;
  if (entry_->idle.empty()) {
    const int threads = std::max(1, entry_->threads / pool_->cap_.value_or(1));
    std::vector<std::unique_ptr<Stream>> streams;
    streams.push_back(pool_->devices_.stream(entry_->shard).open_another(threads));
    return devices_.emplace(std::move(streams));
  }
  devices_ = std::move(entry_->idle.back());
  entry_->idle.pop_back();
  return *devices_;
}

DevicePool::DevicePool(DeviceSet devices, std::optional<int> leases_per_device)
    : devices_(std::move(devices)), cap_(leases_per_device) {
  if (cap_ && *cap_ < 1) {
    throw InputError(fmt::format("a device must allow at least one lease, not {}", *cap_));
  }
  for (const ShardId shard : devices_.shards()) {
    const auto same = std::find_if(entries_.begin(), entries_.end(), [&](const Entry& entry) {
      return devices_.device(entry.shard) == devices_.device(shard);
    });
    Entry& entry = same != entries_.end() ? *same : entries_.emplace_back(Entry{shard, 0});
    entry.threads += devices_.stream(shard).pool().size();
  }
}

DevicePool::Entry* DevicePool::least_used(FunctionRef<bool(Device)> has_room) {
  Entry* best = nullptr;
  for (Entry& entry : entries_) {
    if (entry.leases == cap_ || (best != nullptr && entry.leases >= best->leases)) continue;
    if (has_room(devices_.device(entry.shard))) best = &entry;
  }
  return best;
}

DevicePool::Lease DevicePool::lease() {
  const auto any_device = [](Device) { return true; };
  std::unique_lock lock(mutex_);
  returned_.wait(lock, [&] { return least_used(any_device) != nullptr; });
  return {*this, *least_used(any_device)};
}

std::optional<DevicePool::Lease> DevicePool::try_lease(FunctionRef<bool(Device)> has_room) {
  const std::lock_guard lock(mutex_);
  Entry* entry = least_used(has_room);
  if (entry == nullptr) return std::nullopt;
  return Lease(*this, *entry);
}

void DevicePool::run(Index jobs, FunctionRef<void(Index job, const Lease&)> body) {
  std::atomic<Index> next = 0;
  FirstFailure failure;
  const auto work = [&] {
    for (Index job = next++; job < jobs && !failure.precedes(job); job = next++) {
      try {
        const Lease held = lease();
        body(job, held);
        if (held.devices_) held.devices_->synchronize();
      } catch (...) {
        failure.record_current(job);
      }
    }
  };
  {
    // Not a ThreadPool: the loops that its tasks start would each get one thread.
    std::vector<std::jthread> threads;
    const Index workers = std::min(jobs, std::ssize(entries_) * cap_.value_or(1));
    while (std::ssize(threads) + 1 < workers) threads.emplace_back(work);
    work();
  }
  failure.rethrow_and_clear();
}

}  // namespace shardboost
