#include "shardboost/runtime/detail/sharded_storage.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <limits>
#include <utility>

#include "runtime/back_ends.hpp"
#include "runtime/host_transfer.hpp"
#include "shardboost/runtime/detail/each_shard.hpp"
#include "shardboost/runtime/error.hpp"

namespace shardboost::detail {

ShardedStorage::ShardedStorage(Distribution distribution, Index size, Index element_bytes,
                               HostMemory host)
    : distribution_(std::move(distribution)),
      size_(size),
      element_bytes_(element_bytes),
      host_(std::move(host)) {
  if (size > std::numeric_limits<Index>::max() / element_bytes) {
    throw InputError(
        fmt::format("{} elements of {} bytes are too many to address", size, element_bytes));
  }
  for (const ShardId shard : distribution_.devices().shards()) {
    Stream& stream = distribution_.devices().stream(shard);
    parts_.push_back({.stream = &stream,
                      .range = distribution_.range(shard, size),
                      .buffer = Buffer<std::byte>(stream),
                      .value = {},
                      .host_valid = host_ != nullptr});
  }
}

ShardedStorage::~ShardedStorage() {
  for (Part& part : parts_) {
    const std::lock_guard turn(part.stream->mutex());
    const Buffer<std::byte> released = std::move(part.buffer);
  }
}

Traffic ShardedStorage::traffic() const {
  const std::lock_guard lock(mutex_);
  return traffic_;
}

bool ShardedStorage::needs_upload(ShardId shard) const {
  const Part& part = parts_[position(shard)];
  if (part.range.size() == 0 || part.stream->shares_host_memory()) return false;
  const std::lock_guard turn(part.stream->mutex());
  return part.host_valid && !part.device_valid;
}

void ShardedStorage::reserve(ShardId shard) {
  Part& part = parts_[position(shard)];
  if (part.stream->shares_host_memory()) {
    if (part.range.size() > 0) host_memory();
    return;
  }
  const std::lock_guard turn(part.stream->mutex());
  if (part.buffer.size() == 0) {
    part.buffer = Buffer<std::byte>(*part.stream, bytes(part.range.size()));
  }
}

std::byte* ShardedStorage::on_device(ShardId shard, Access access) {
  Part& part = parts_[position(shard)];
  if (part.range.size() == 0) return nullptr;
  if (part.stream->shares_host_memory()) return on_host(shard, access) + bytes(part.range.begin);

  const std::lock_guard turn(part.stream->mutex());
  reserve(shard);
  if (!part.device_valid && access != Access::overwrite) {
    if (part.host_valid) {
      part.buffer.upload({host_memory() + bytes(part.range.begin), part.buffer.size()});
      count(&Traffic::to_device, part.range);
    } else {
      part.stream->fill(part.buffer.data(), part.value, part.range.size());
    }
  }
  part.device_valid = true;
  if (access != Access::read) part.host_valid = false;
  return part.buffer.data();
}

std::byte* ShardedStorage::on_host(ShardId shard, Access access) {
  Part& part = parts_[position(shard)];
  std::byte* host = host_memory();
  if (part.range.size() == 0) return host;

  const std::lock_guard turn(part.stream->mutex());
  if (!part.host_valid && access != Access::overwrite) {
    std::byte* to = host + bytes(part.range.begin);
    if (part.device_valid) {
      download(part, part.range, to);
    } else {
      fill_in_parallel(part.stream->pool(), to, part.value, part.range.size());
    }
  }
  part.host_valid = true;
  if (access != Access::read) part.device_valid = false;
  return host;
}

std::byte* ShardedStorage::on_host(Access access) {
  const auto downloads = std::count_if(parts_.begin(), parts_.end(), [](const Part& part) {
    const std::lock_guard turn(part.stream->mutex());
    return part.device_valid && !part.host_valid;
  });
  std::byte* host = host_memory();
  on_each_shard(distribution_.devices(), downloads > 1 && access != Access::overwrite,
                [&](ShardId shard, Stream& /*stream*/) { on_host(shard, access); });
  return host;
}

void ShardedStorage::fill(Element value) {
  for (Part& part : parts_) {
    part.value.assign(value.begin(), value.end());
    part.host_valid = part.device_valid = false;
  }
}

std::size_t ShardedStorage::position(ShardId shard) const {
  if (shard.index() >= parts_.size()) distribution_.devices().check(shard);
  return shard.index();
}

std::byte* ShardedStorage::host_memory() {
  const std::lock_guard lock(mutex_);
  if (!host_ && size_ > 0) {
    host_ = HostMemory(static_cast<std::byte*>(allocate_on_host(bytes(size_))), release_on_host);
  }
  return host_.get();
}

void ShardedStorage::download(const Part& part, Range range, std::byte* to) {
  part.stream->download(to, part.buffer.data() + bytes(range.begin - part.range.begin),
                        bytes(range.size()));
  count(&Traffic::to_host, range);
}

void ShardedStorage::count(Index Traffic::* counter, Range range) {
  const std::lock_guard lock(mutex_);
  traffic_.*counter += bytes(range.size());
}

}  // namespace shardboost::detail
