#pragma once

#include <condition_variable>
#include <mutex>
#include <optional>
#include <vector>

#include "shardboost/runtime/device_set.hpp"
#include "shardboost/runtime/function_ref.hpp"

namespace shardboost {

/// Lends the devices of a set to independent jobs, on any threads. A device that the set repeats
/// counts once. The pool must outlive its leases.
class DevicePool {
  struct Entry;

 public:
  /// The use of one device until the end of a scope.
  class Lease {
   public:
    ~Lease();
    Lease(Lease&& other) noexcept;
    Lease& operator=(Lease&& other) noexcept;
    Lease(const Lease&) = delete;
    Lease& operator=(const Lease&) = delete;

    [[nodiscard]] Device device() const;
    /// A set of that one device, with a stream that no other lease has at the same time. The
    /// stream is opened at the first call.
    [[nodiscard]] const DeviceSet& devices() const;

   private:
    friend DevicePool;
    Lease(DevicePool& pool, Entry& entry);

    DevicePool* pool_;
    /// Null after a move.
    Entry* entry_;
    mutable std::optional<DeviceSet> devices_;
  };

  /// With a cap, a device has that many leases at most, which divide its host threads.
  explicit DevicePool(DeviceSet devices, std::optional<int> leases_per_device = std::nullopt);

  /// The device with the fewest leases, the earliest on a tie. Waits while all are at their cap.
  [[nodiscard]] Lease lease();
  /// The same among the devices that `has_room` accepts, without waiting. `has_room` must not use
  /// the pool.
  [[nodiscard]] std::optional<Lease> try_lease(FunctionRef<bool(Device)> has_room);

  /// Calls `body` for each job in [0, jobs), in order of starting, each with a lease. As many run
  /// at once as the cap allows; without a cap, one for each device. After an exception no job
  /// starts, and the lowest job's exception is rethrown when the others have ended.
  void run(Index jobs, FunctionRef<void(Index job, const Lease&)> body);

 private:
  struct Entry {
    ShardId shard;
    int threads;
    int leases = 0;
    std::vector<DeviceSet> idle = {};
  };

  /// Null if there is none. The mutex must be held.
  Entry* least_used(FunctionRef<bool(Device)> has_room);

  DeviceSet devices_;
  std::optional<int> cap_;
  std::vector<Entry> entries_;
  std::mutex mutex_;
  std::condition_variable returned_;
};

}  // namespace shardboost
