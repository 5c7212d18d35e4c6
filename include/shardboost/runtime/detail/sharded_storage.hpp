#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <mutex>
#include <vector>

#include "shardboost/runtime/buffer.hpp"
#include "shardboost/runtime/distribution.hpp"
#include "shardboost/runtime/traffic.hpp"

namespace shardboost::detail {

enum class Access : std::uint8_t { read, write, overwrite };

/// What ShardedVector does, for elements of any size. A part is guarded by its stream's mutex.
class ShardedStorage {
 public:
  using Element = Span<const std::byte>;
  using HostMemory = std::shared_ptr<std::byte>;

  /// The elements are those in `host`; without it they must be filled or overwritten next.
  ShardedStorage(Distribution distribution, Index size, Index element_bytes,
                 HostMemory host = nullptr);
  ShardedStorage(const ShardedStorage& source, Distribution distribution);
  ~ShardedStorage();
  ShardedStorage(const ShardedStorage&) = delete;
  ShardedStorage& operator=(const ShardedStorage&) = delete;

  [[nodiscard]] Index size() const { return size_; }
  [[nodiscard]] const Distribution& distribution() const { return distribution_; }
  [[nodiscard]] Range range(ShardId shard) const { return parts_[position(shard)].range; }
  [[nodiscard]] Traffic traffic() const;
  /// Whether reading the shard on its device needs an upload.
  [[nodiscard]] bool needs_upload(ShardId shard) const;

  void reserve(ShardId shard);
  std::byte* on_device(ShardId shard, Access access);
  /// The start of the whole array, of which the shard's elements are up to date.
  std::byte* on_host(ShardId shard, Access access);
  std::byte* on_host(Access access);

  void fill(Element value);
  /// New elements equal `padding`. Changes nothing if it throws.
  void rearrange(Distribution distribution, Index size, Element padding = {});

 private:
  /// While neither copy is valid, all elements equal `value`. Parts on the CPU have no device copy.
  struct Part {
    Stream* stream;
    Range range;
    Buffer<std::byte> buffer;
    std::vector<std::byte> value;
    bool host_valid = false;
    bool device_valid = false;
  };
  class Assembly;

  [[nodiscard]] Index bytes(Index elements) const { return elements * element_bytes_; }
  [[nodiscard]] std::size_t position(ShardId shard) const;
  std::byte* host_memory();
  void download(const Part& part, Range range, std::byte* to);
  void count(Index Traffic::* counter, Range range);

  // The distribution owns the streams, so it outlives the parts.
  Distribution distribution_;
  Index size_;
  Index element_bytes_;
  std::vector<Part> parts_;
  /// Guards `host_`, which is allocated at its first use, and `traffic_`.
  mutable std::mutex mutex_;
  HostMemory host_;
  Traffic traffic_;
};

}  // namespace shardboost::detail
