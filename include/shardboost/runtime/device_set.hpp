#pragma once

#include <cstddef>
#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include "shardboost/runtime/device.hpp"
#include "shardboost/runtime/gpu_platform.hpp"
#include "shardboost/runtime/stream.hpp"

namespace shardboost {
namespace detail {
struct RunCache;
}

/// A position in a device set, counted from 0. No number or Device converts to it.
class ShardId {
 public:
  constexpr explicit ShardId(int position) : position_(position) {}

  /// For indexing an array with one entry for each shard.
  [[nodiscard]] constexpr std::size_t index() const { return static_cast<std::size_t>(position_); }
  friend bool operator==(ShardId, ShardId) = default;

 private:
  int position_;
};

/// An ordered list of devices, each entry a shard with a stream of its own. Copies share streams.
///
/// The shards divide `threads` host threads among them (0: all available cores). An absent device
/// throws InputError, and no device outside the list is touched.
class DeviceSet {
 public:
  static DeviceSet cpu(int threads = 0);
  static DeviceSet all_gpus(int threads = 0, const GpuPlatform& platform = cuda_platform());
  /// `count` GPUs with consecutive ids.
  static DeviceSet gpu_range(int first_id, int count, int threads = 0,
                             const GpuPlatform& platform = cuda_platform());
  /// In any order; a repeat makes another shard.
  static DeviceSet gpus(const std::vector<int>& ids, int threads = 0,
                        const GpuPlatform& platform = cuda_platform());
  /// `cpu`, `cuda` (all visible GPUs) or a list such as `cuda:0,cuda:2,cpu`.
  static DeviceSet parse(std::string_view text, int threads = 0,
                         const GpuPlatform& platform = cuda_platform());

  explicit DeviceSet(const std::vector<Device>& devices, int threads = 0,
                     const GpuPlatform& platform = cuda_platform());
  /// Adopts streams, for instance those of another back end.
  explicit DeviceSet(std::vector<std::unique_ptr<Stream>> streams);

  [[nodiscard]] int size() const;
  /// All positions, in order.
  [[nodiscard]] const std::vector<ShardId>& shards() const;
  /// Throws std::out_of_range for a position outside the set, as `device` and `stream` do.
  void check(ShardId shard) const;
  [[nodiscard]] Device device(ShardId shard) const;
  [[nodiscard]] Stream& stream(ShardId shard) const;
  /// In the form that `parse` reads.
  [[nodiscard]] std::string name() const;

  /// Waits for the work that is queued on all shards.
  void synchronize() const;

  /// What one `run_on_shards` keeps for the next.
  [[nodiscard]] detail::RunCache& run_cache() const;

  /// Whether both hold the very same streams.
  friend bool operator==(const DeviceSet&, const DeviceSet&) = default;

 private:
  struct Members;
  std::shared_ptr<const Members> members_;
};

}  // namespace shardboost
