#include "runtime/collective/shard_link.hpp"

#include <algorithm>

#include "runtime/collective/host_exchange.hpp"
#include "runtime/collective/merge.hpp"

namespace shardboost::detail {

void ShardLink::carry_out(const Transfer& transfer) {
  if (transfer.call.bytes == 0) return meet(transfer.call);
  if (transfer.call.memory == Memory::host) return exchange_on_host(run_, shard_, transfer);
  if (run_.has_followers) collect_from_followers(transfer);
  exchange_between_devices(transfer);
  if (run_.has_followers) hand_to_followers(transfer);
}

void ShardLink::meet(const Call& call) {
  run_.group.together(shard_, call, nullptr, {[&] { run_.meet_processes(shard_, call); }});
}

void ShardLink::collect_from_followers(const Transfer& transfer) {
  if (!leads(shard_)) stream_.synchronize();
  const auto collect = [&] {
    for (int other = shard_ + 1; other < run_.group.size(); ++other) {
      if (!leads(other)) continue;
      const std::byte* data = run_.group.data(other);
      if (transfer.reduces()) {
        merge_on_device(stream_, transfer.numbers(), data, transfer.call.op);
      } else if (const Range part = transfer.part(run_.first_rank + other); part.size() > 0) {
        stream_.copy_from(run_.devices.stream(ShardId(other)), transfer.data + part.begin,
                          data + part.begin, part.size());
      }
    }
    // A follower may free its memory as soon as a later step throws.
    stream_.synchronize();
  };
  run_.group.together(shard_, transfer.call, transfer.data, {collect});
}

void ShardLink::hand_to_followers(const Transfer& transfer) {
  if (leads(shard_)) stream_.synchronize();
  const auto fetch = [&] {
    if (leads(shard_)) return;
    const int leader = run_.leader(shard_);
    stream_.copy_from(run_.devices.stream(ShardId(leader)), transfer.data, run_.group.data(leader),
                      transfer.call.bytes);
    stream_.synchronize();
  };
  run_.group.together(shard_, transfer.call, transfer.data, {fetch});
}

void ShardLink::exchange_between_devices(const Transfer& transfer) {
  const bool one_device = run_.processes == nullptr && std::ranges::max(run_.leaders) == 0;
  if (one_device) return;
  if (!gpus_) {
    meet(transfer.call);  // So that a rank that differs is told of this call, not of the set-up's.
    Communicator ranks(*this);
    gpus_.emplace(run_, shard_, ranks);
  }
  gpus_->is_linked() ? gpus_->carry_out(transfer) : stage_through_host(transfer);
}

void ShardLink::stage_through_host(const Transfer& transfer) {
  if (stream_.shares_host_memory()) {
    stream_.synchronize();
    return exchange_on_host(run_, shard_, transfer);
  }
  if (!leads(shard_))
    return exchange_on_host(run_, shard_, {transfer.call, nullptr, transfer.bounds});

  const auto bytes = static_cast<std::size_t>(transfer.call.bytes);
  if (host_copy_.size() < bytes) host_copy_.resize(bytes);
  if (transfer.reduces()) {
    stream_.download(host_copy_.data(), transfer.data, bytes);
  } else {
    for (int shard = shard_; shard < run_.group.size(); ++shard) {
      const Range part = transfer.part(run_.first_rank + shard);
      if (!leads(shard) || part.size() == 0) continue;
      stream_.download(host_copy_.data() + part.begin, transfer.data + part.begin, part.size());
    }
  }
  exchange_on_host(run_, shard_, {transfer.call, host_copy_.data(), transfer.bounds});
  stream_.upload(transfer.data, host_copy_.data(), bytes);
}

}  // namespace shardboost::detail
