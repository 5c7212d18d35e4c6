#pragma once

#include <algorithm>
#include <cstdint>
#include <memory>
#include <type_traits>
#include <utility>
#include <vector>

#include "shardboost/runtime/buffer.hpp"
#include "shardboost/runtime/device_set.hpp"
#include "shardboost/runtime/function_ref.hpp"
#include "shardboost/runtime/numbers.hpp"
#include "shardboost/runtime/span.hpp"
#include "shardboost/runtime/totals.hpp"

namespace shardboost {
namespace detail {

class ShardLink;
enum class Memory : std::uint8_t { device, host };

}  // namespace detail

/// The elements of all ranks, one rank after the other, in a std::vector or a Buffer.
template <class Elements>
struct Gathered {
  Elements values;
  /// Where each rank's elements start, and last where the final ones end.
  std::vector<Index> bounds;

  [[nodiscard]] auto of(int rank) const {
    const auto part = static_cast<std::size_t>(rank);
    return Span(values.data() + bounds.at(part), bounds.at(part + 1) - bounds.at(part));
  }
};

/// One shard's link to the others, in this process and in others. A shard is a rank.
///
/// All shards must make the same calls in the same order; where they do not, all throw. Calls that
/// end in `_host` take host memory. The others take the memory of the shard's device, and act in
/// stream order. A lone shard neither copies nor waits in order to reduce or broadcast.
class Communicator {
 public:
  /// For a shard that works alone.
  explicit Communicator(Stream& stream, ShardId shard = ShardId(0))
      : stream_(stream), shard_(shard) {}
  explicit Communicator(detail::ShardLink& link);
  Communicator(const Communicator&) = delete;
  Communicator& operator=(const Communicator&) = delete;

  [[nodiscard]] int rank() const { return rank_; }
  [[nodiscard]] int size() const { return size_; }

  /// Reduces in place. The rounding of float sums depends on the number and kind of the shards.
  void all_reduce(Numbers numbers, ReduceOp op) { reduce(numbers, op, Memory::device); }
  void all_reduce_host(Numbers numbers, ReduceOp op) { reduce(numbers, op, Memory::host); }

  /// Reduces many buffers with one message for each type of number among them.
  void all_reduce_fused(const std::vector<Numbers>& buffers, ReduceOp op);
  void all_reduce_fused_host(const std::vector<Numbers>& buffers, ReduceOp op);

  /// Overwrites the elements with those of rank `root`.
  template <class T>
  void broadcast(Span<T> elements, int root = 0) {
    spread(detail::writable_bytes(elements), root, Memory::device);
  }

  /// The same for a span or a container. A vector or a string first takes the size of the root's.
  template <class Elements>
  void broadcast_host(Elements&& elements, int root = 0) {
    if constexpr (requires { elements.resize(0); }) {
      std::size_t count = elements.size();
      broadcast_host(Span(&count, 1), root);
      elements.resize(count);
    }
    spread(detail::writable_bytes(elements), root, Memory::host);
  }

  /// Ranks may give different numbers of elements.
  template <class T>
  [[nodiscard]] Gathered<Buffer<std::remove_const_t<T>>> all_gather(Span<T> own) {
    std::vector<Index> bounds = gather_bounds(own.size());
    Buffer<std::remove_const_t<T>> all(stream_, bounds.back());
    if (!own.empty()) stream_.copy(all.data() + start(bounds), own.data(), own.size() * sizeof(T));
    share(detail::writable_bytes(all), bounds, sizeof(T), Memory::device);
    return {std::move(all), std::move(bounds)};
  }

  /// The same for a span, a vector or a string.
  template <class Elements, class T = std::remove_const_t<detail::ElementOf<const Elements>>>
  [[nodiscard]] Gathered<std::vector<T>> all_gather_host(const Elements& own) {
    std::vector<Index> bounds = gather_bounds(static_cast<Index>(std::size(own)));
    std::vector<T> all(static_cast<std::size_t>(bounds.back()));
    std::copy(std::begin(own), std::end(own), all.begin() + start(bounds));
    share(detail::writable_bytes(all), bounds, sizeof(T), Memory::host);
    return {std::move(all), std::move(bounds)};
  }

  /// Returns when all shards have called it and their queued work is done.
  void barrier();

 private:
  friend struct Shard;
  using Memory = detail::Memory;

  void reduce(Numbers numbers, ReduceOp op, Memory memory);
  void spread(Span<std::byte> bytes, int root, Memory memory);
  /// Each rank has filled its own part of `all`, and gets the others.
  void share(Span<std::byte> all, std::vector<Index> bounds, Index width, Memory memory);
  [[nodiscard]] std::vector<Index> gather_bounds(Index own_count);
  [[nodiscard]] Index start(const std::vector<Index>& bounds) const {
    return bounds[static_cast<std::size_t>(rank_)];
  }
  [[nodiscard]] Communicator& alone();

  Stream& stream_;
  ShardId shard_;
  int rank_ = 0;
  int size_ = 1;
  detail::ShardLink* link_ = nullptr;
  std::unique_ptr<Communicator> alone_;
};

/// What code that is written for one shard gets to work with.
struct Shard {
  Stream& stream;
  Communicator& communicator;

  /// Its position in this process's device set.
  [[nodiscard]] ShardId id() const { return communicator.shard_; }
  /// Its block of `count` rows that are divided evenly among all ranks.
  [[nodiscard]] Range rows(Index count) const {
    return even_part(count, communicator.size(), communicator.rank());
  }
  /// The same stream and id as rank 0 of 1, for work in which the other shards take no part.
  [[nodiscard]] Shard alone() const { return {stream, communicator.alone()}; }
};

/// Runs `body` once for each shard, all at the same time, each with its device current; shard 0
/// runs on the calling thread. Returns when all queued work is done. An exception on one shard
/// releases the others from their collectives and is rethrown here.
void run_on_shards(const DeviceSet& devices, FunctionRef<void(Shard)> body);

}  // namespace shardboost
