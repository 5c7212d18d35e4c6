#include "shardboost/runtime/communicator.hpp"

#include <fmt/format.h>

#include <map>
#include <numeric>

#include "runtime/collective/shard_link.hpp"
#include "shardboost/runtime/error.hpp"

namespace shardboost {
namespace {

using detail::Call;

/// FNV-1a, by words. Every process must get the same, which std::hash does not promise.
std::int64_t hash_layout(const std::vector<Numbers>& buffers) {
  std::uint64_t hash = 0xcbf29ce484222325;
  const auto add = [&](auto word) {
    hash = (hash ^ static_cast<std::uint64_t>(word)) * 0x100000001b3;
  };
  for (const Numbers& buffer : buffers) {
    add(buffer.type);
    add(buffer.bytes.size());
  }
  return static_cast<std::int64_t>(hash | std::uint64_t{1} << 63);
}

void reduce_over(detail::ShardLink& link, Numbers numbers, ReduceOp op, detail::Memory memory,
                 std::int64_t layout = 0) {
  const Call call{.kind = Call::Kind::all_reduce,
                  .memory = memory,
                  .bytes = numbers.bytes.size(),
                  .type = numbers.type,
                  .op = op,
                  .layout = layout};
  link.carry_out({call, numbers.bytes.data()});
}

/// Packs the buffers of each type into what `allocate` gives, reduces that, and unpacks it.
template <class Allocate>
void fuse(const std::vector<Numbers>& buffers, const Allocate& allocate,
          FunctionRef<void(std::byte* to, const std::byte* from, Index bytes)> copy,
          FunctionRef<void(Numbers, std::int64_t layout)> reduce) {
  const std::int64_t layout = hash_layout(buffers);
  std::map<NumberType, std::vector<Span<std::byte>>> by_type;
  for (const Numbers& buffer : buffers) {
    if (!buffer.bytes.empty()) by_type[buffer.type].push_back(buffer.bytes);
  }
  for (const auto& [type, parts] : by_type) {
    if (parts.size() == 1) {
      reduce({parts.front(), type}, layout);
      continue;
    }
    Index bytes = 0;
    for (const Span<std::byte> part : parts) bytes += part.size();
    auto packed = allocate(bytes);
    std::byte* place = packed.data();
    for (const Span<std::byte> part : parts) {
      copy(std::exchange(place, place + part.size()), part.data(), part.size());
    }
    reduce({{packed.data(), bytes}, type}, layout);
    place = packed.data();
    for (const Span<std::byte> part : parts) {
      copy(part.data(), std::exchange(place, place + part.size()), part.size());
    }
  }
}

}  // namespace

Communicator::Communicator(detail::ShardLink& link)
    : stream_(link.stream()),
      shard_(link.shard()),
      rank_(link.rank()),
      size_(link.ranks()),
      link_(&link) {}

void Communicator::all_reduce_fused(const std::vector<Numbers>& buffers, ReduceOp op) {
  if (size_ == 1) return;
  fuse(
      buffers, [&](Index bytes) { return Buffer<std::byte>(stream_, bytes); },
      [&](std::byte* to, const std::byte* from, Index bytes) { stream_.copy(to, from, bytes); },
      [&](Numbers packed, std::int64_t layout) {
        reduce_over(*link_, packed, op, Memory::device, layout);
      });
}

void Communicator::all_reduce_fused_host(const std::vector<Numbers>& buffers, ReduceOp op) {
  if (size_ == 1) return;
  fuse(
      buffers, [](Index bytes) { return std::vector<std::byte>(bytes); },
      [](std::byte* to, const std::byte* from, Index bytes) { std::copy_n(from, bytes, to); },
      [&](Numbers packed, std::int64_t layout) {
        reduce_over(*link_, packed, op, Memory::host, layout);
      });
}

void Communicator::barrier() {
  stream_.synchronize();
  if (size_ > 1) link_->meet({.kind = Call::Kind::barrier});
}

void Communicator::reduce(Numbers numbers, ReduceOp op, Memory memory) {
  if (size_ > 1) reduce_over(*link_, numbers, op, memory);
}

void Communicator::spread(Span<std::byte> bytes, int root, Memory memory) {
  if (root < 0 || root >= size_) {
    throw InputError(
        fmt::format("rank {} cannot broadcast; the ranks are 0 to {}", root, size_ - 1));
  }
  if (size_ == 1) return;
  // A gather in which the root's part is everything.
  std::vector<Index> bounds(static_cast<std::size_t>(size_) + 1, bytes.size());
  std::fill_n(bounds.begin(), root + 1, 0);
  const Call call{
      .kind = Call::Kind::broadcast, .memory = memory, .bytes = bytes.size(), .root = root};
  link_->carry_out({call, bytes.data(), &bounds});
}

void Communicator::share(Span<std::byte> all, std::vector<Index> bounds, Index width,
                         Memory memory) {
  if (size_ == 1) return;
  for (Index& bound : bounds) bound *= width;
  link_->carry_out({{Call::Kind::all_gather, memory, all.size()}, all.data(), &bounds});
}

std::vector<Index> Communicator::gather_bounds(Index own_count) {
  std::vector<Index> bounds(static_cast<std::size_t>(size_) + 1);
  bounds[static_cast<std::size_t>(rank_) + 1] = own_count;
  all_reduce_host(bounds, ReduceOp::sum);
  std::partial_sum(bounds.begin(), bounds.end(), bounds.begin());
  return bounds;
}

Communicator& Communicator::alone() {
  if (size_ == 1) return *this;
  if (!alone_) alone_ = std::make_unique<Communicator>(stream_, shard_);
  return *alone_;
}

}  // namespace shardboost
