#pragma once

#include <cstddef>
#include <vector>

#include "runtime/collective/run.hpp"

namespace shardboost::detail {

/// One shard's part in a collective.
struct Transfer {
  Call call;
  /// Null for a shard whose leader holds its data.
  std::byte* data = nullptr;
  /// Unless it reduces: the byte at which each rank's part starts, and last where they end.
  const std::vector<Index>* bounds = nullptr;

  [[nodiscard]] bool reduces() const { return call.kind == Call::Kind::all_reduce; }
  [[nodiscard]] Numbers numbers() const { return {{data, call.bytes}, call.type}; }
  [[nodiscard]] Range part(Index rank) const {
    const auto first = static_cast<std::size_t>(rank);
    return {(*bounds)[first], (*bounds)[first + 1]};
  }
};

/// Carries out one shard's collectives: within its GPU first, and then between devices.
class ShardLink {
 public:
  ShardLink(Run& run, int shard)
      : run_(run), stream_(run.devices.stream(ShardId(shard))), shard_(shard) {}

  [[nodiscard]] Stream& stream() const { return stream_; }
  [[nodiscard]] int shard() const { return shard_; }
  [[nodiscard]] int rank() const { return run_.first_rank + shard_; }
  [[nodiscard]] int ranks() const { return run_.ranks(); }

  void carry_out(const Transfer& transfer);
  /// Waits until all ranks are about to make the call.
  void meet(const Call& call);

 private:
  [[nodiscard]] bool leads(int shard) const {
    return run_.leaders[static_cast<std::size_t>(shard)] == shard_;
  }

  void collect_from_followers(const Transfer& transfer);
  void hand_to_followers(const Transfer& transfer);
  void exchange_between_devices(const Transfer& transfer);
  void stage_through_host(const Transfer& transfer);

  Run& run_;
  Stream& stream_;
  int shard_;
  std::vector<std::byte> host_copy_;
};

}  // namespace shardboost::detail
