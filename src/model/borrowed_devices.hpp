#pragma once

#include "shardboost/resources.hpp"
#include "shardboost/runtime/device_set.hpp"

namespace shardboost {

/// The devices for one short job. Opening a GPU's stream and starting its threads takes longer than
/// many predictions do, so the last set with a GPU in it stays open for the next job that wants it.
class BorrowedDevices {
 public:
  /// A GPU would spare one CPU core about `core_seconds` of the job.
  BorrowedDevices(const Resources& resources, double core_seconds);
  ~BorrowedDevices();
  BorrowedDevices(const BorrowedDevices&) = delete;
  BorrowedDevices& operator=(const BorrowedDevices&) = delete;

  [[nodiscard]] const DeviceSet& get() const { return devices_; }
  [[nodiscard]] bool has_gpu() const;

 private:
  Resources wanted_;
  DeviceSet devices_;
};

}  // namespace shardboost
