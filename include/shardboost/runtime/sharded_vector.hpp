#pragma once

#include <initializer_list>
#include <memory>
#include <type_traits>
#include <utility>
#include <vector>

#include "shardboost/runtime/detail/sharded_storage.hpp"
#include "shardboost/runtime/distribution.hpp"
#include "shardboost/runtime/span.hpp"
#include "shardboost/runtime/traffic.hpp"

namespace shardboost {

/// An array that is divided among the shards of a device set. A shard's elements travel between the
/// host and its device only when the side that asks for them is out of date, and neither side gets
/// memory before it asks. CPU shards use the host's memory in place.
///
/// Any threads may call const members at once, and different shards may be written at once. A span
/// lasts until the next non-const call; one that writes, until the other side reads.
/// A vector that was moved from can only be assigned to or destroyed.
template <class T>
class ShardedVector {
  static_assert(std::is_trivially_copyable_v<T> && alignof(T) <= 256);
  using Access = detail::Access;
  using Storage = detail::ShardedStorage;

 public:
  ShardedVector(Index size, Distribution distribution, const T& value = T())
      : storage_(std::make_unique<Storage>(std::move(distribution), size, sizeof(T))) {
    fill(value);
  }

  /// Copies host data.
  ShardedVector(Span<const T> host, Distribution distribution)
      : storage_(std::make_unique<Storage>(std::move(distribution), host.size(), sizeof(T))) {
    std::uninitialized_copy(host.begin(), host.end(), overwrite_host().begin());
  }

  /// Without this, a list of one element would be taken for a size.
  ShardedVector(std::initializer_list<T> values, Distribution distribution)
      : ShardedVector(Span<const T>(values), std::move(distribution)) {}

  /// Takes over the vector's memory, unless its size is refused.
  ShardedVector(std::vector<T>&& host, Distribution distribution)
    requires(!std::is_same_v<T, bool>)
  {
    const auto owner = std::make_shared<std::vector<T>>();
    storage_ = std::make_unique<Storage>(
        std::move(distribution), std::ssize(host), sizeof(T),
        Storage::HostMemory(owner, reinterpret_cast<std::byte*>(host.data())));
    *owner = std::move(host);
    adopted_ = owner;
  }

  /// A copy under another distribution, made as `reshard` would make it.
  ShardedVector(const ShardedVector& other, Distribution distribution)
      : storage_(std::make_unique<Storage>(*other.storage_, std::move(distribution))) {}

  /// Each side copies what it holds; nothing crosses between host and device.
  ShardedVector(const ShardedVector& other) : ShardedVector(other, other.distribution()) {}
  ShardedVector& operator=(const ShardedVector& other) {
    if (this != &other) *this = ShardedVector(other);
    return *this;
  }
  ShardedVector(ShardedVector&&) noexcept = default;
  ShardedVector& operator=(ShardedVector&&) noexcept = default;
  ~ShardedVector() = default;

  [[nodiscard]] Index size() const { return storage_->size(); }
  [[nodiscard]] const Distribution& distribution() const { return storage_->distribution(); }
  [[nodiscard]] const DeviceSet& devices() const { return distribution().devices(); }
  [[nodiscard]] Range range(ShardId shard) const { return storage_->range(shard); }
  /// Since construction.
  [[nodiscard]] Traffic traffic() const { return storage_->traffic(); }
  /// Whether `read` or `write` would copy the shard's elements from the host.
  [[nodiscard]] bool needs_upload(ShardId shard) const { return storage_->needs_upload(shard); }

  /// Allocates what `read` and `write` would for the shard, and neither copies nor changes a value.
  void reserve(ShardId shard) const { storage_->reserve(shard); }

  /// The shard's elements in its device's memory, for work on its stream.
  [[nodiscard]] Span<const T> read(ShardId shard) const { return on_device(shard, Access::read); }
  /// The same, to be changed.
  [[nodiscard]] Span<T> write(ShardId shard) { return on_device(shard, Access::write); }
  /// The same with unspecified values, for a caller that sets them all. Copies nothing in.
  [[nodiscard]] Span<T> overwrite(ShardId shard) { return on_device(shard, Access::overwrite); }

  /// All elements in host memory, after the queued work that writes them.
  [[nodiscard]] Span<const T> host() const { return whole(storage_->on_host(Access::read)); }
  [[nodiscard]] Span<T> write_host() { return whole(storage_->on_host(Access::write)); }
  [[nodiscard]] Span<T> overwrite_host() { return whole(storage_->on_host(Access::overwrite)); }

  /// One shard's subspan of `host`. The other shards copy nothing.
  [[nodiscard]] Span<const T> host(ShardId shard) const {
    return whole(storage_->on_host(shard, Access::read))
        .subspan(range(shard).begin, range(shard).size());
  }

  /// Gives back, without a copy, a vector that was taken over and not resized since.
  [[nodiscard]] std::vector<T> take_host() && {
    const ShardedVector spent = std::move(*this);
    const Span<const T> elements = spent.host();
    if (const auto adopted = spent.adopted_.lock()) return std::move(*adopted);
    return std::vector<T>(elements.begin(), elements.end());
  }

  /// Each side writes the value itself, when it next asks for the elements.
  void fill(const T& value) { storage_->fill(bytes_of(value)); }

  /// Keeps the first elements, and divides the new size by the same distribution.
  void resize(Index size, const T& value = T()) {
    storage_->rearrange(distribution(), size, bytes_of(value));
  }

  /// Elements that are on a device and change owner go straight to their new device. Like `resize`,
  /// it needs room for the old and the new shards at once, and changes nothing if it throws.
  void reshard(Distribution distribution) { storage_->rearrange(std::move(distribution), size()); }

 private:
  static Storage::Element bytes_of(const T& value) {
    return {reinterpret_cast<const std::byte*>(std::addressof(value)), sizeof(T)};
  }

  Span<T> whole(std::byte* host) const { return {reinterpret_cast<T*>(host), size()}; }

  Span<T> on_device(ShardId shard, Access access) const {
    return {reinterpret_cast<T*>(storage_->on_device(shard, access)), range(shard).size()};
  }

  std::unique_ptr<Storage> storage_;
  /// Expires when the storage stops using that memory.
  std::weak_ptr<std::vector<T>> adopted_;
};

}  // namespace shardboost
