#pragma once

#include <memory>

#include "model/row_binner.hpp"
#include "runtime/gpu_memory.hpp"
#include "shardboost/runtime/device_set.hpp"

namespace shardboost {

/// Where a call's shards write. The caller's array may be on a GPU if the table is. A lone shard on
/// that GPU writes to it, and any others to host memory, which `deliver` then uploads.
template <class T>
class Results {
 public:
  /// Without `direct`, they are always written to host memory.
  Results(Span<T> out, const ScoredRows& input, const DeviceSet& devices, bool direct = true)
      : out_(out), home_(input.gpu() && !out.empty() ? device_of(out.data()) : Device{}) {
    const bool at_home = direct && devices.size() == 1 && devices.device(ShardId(0)) == home_;
    if (home_.is_gpu() && !at_home) staged_ = std::make_unique_for_overwrite<T[]>(out.size());
  }

  [[nodiscard]] bool on_device() const { return home_.is_gpu() && !staged_; }
  [[nodiscard]] T* data() const { return staged_ ? staged_.get() : out_.data(); }

  void deliver() const {
    if (!staged_) return;
    const DeviceSet home(std::vector{home_}, 1);
    home.stream(ShardId(0)).upload(out_.data(), staged_.get(), out_.size() * sizeof(T));
    home.synchronize();
  }

 private:
  Span<T> out_;
  Device home_;
  std::unique_ptr<T[]> staged_;
};

}  // namespace shardboost
