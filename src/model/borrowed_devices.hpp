#pragma once

#include "data/choose_devices.hpp"

namespace shardboost {

/// The devices for one short job. Opening a GPU's stream and starting its threads takes longer than
/// many predictions do, so the last set with a GPU in it stays open for the next job that wants it.
class BorrowedDevices {
 public:
  BorrowedDevices(const Resources& resources, std::optional<Device> table_gpu,
                  const Durations& work);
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
