#pragma once

#include <cstddef>
#include <optional>
#include <vector>

#include "runtime/collective/gpu_exchange.hpp"

namespace shardboost::detail {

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
  [[nodiscard]] bool leads(int shard) const { return run_.leader(shard) == shard_; }

  void collect_from_followers(const Transfer& transfer);
  void hand_to_followers(const Transfer& transfer);
  void exchange_between_devices(const Transfer& transfer);
  void stage_through_host(const Transfer& transfer);

  Run& run_;
  Stream& stream_;
  int shard_;
  /// Made at the first collective between devices.
  std::optional<GpuExchange> gpus_;
  std::vector<std::byte> host_copy_;
};

}  // namespace shardboost::detail
