#include "runtime/collective/shard_group.hpp"

#include <stdexcept>
#include <string>

namespace shardboost::detail {

void ShardGroup::together(int shard, const Call& call, std::byte* data,
                          std::initializer_list<FunctionRef<void()>> steps) {
  Message& own = messages_[static_cast<std::size_t>(shard)];
  try {
    if (spoiled_at_ < meetings_) throw AbandonedCollective();
    own.call = call;
    own.data = data;
    take_steps(steps);
  } catch (const AbandonedCollective&) {
    own.released = true;
    throw;
  }
}

void ShardGroup::take_steps(std::initializer_list<FunctionRef<void()>> steps) {
  wait_for_all();
  for (const FunctionRef<void()>& step : steps) {
    const std::uint64_t meeting = meetings_;
    try {
      if (&step == steps.begin()) check_calls();
      step();
    } catch (...) {
      spoiled_at_ = meeting;
      wait_for_all();
      throw;
    }
    wait_for_all();
    if (spoiled_at_ == meeting) throw AbandonedCollective();
  }
}

void ShardGroup::leave() {
  deserted_ = true;
  all_arrived_.wake_all();
}

void ShardGroup::check_calls() const {
  const Call& first = messages_.front().call;
  for (std::size_t shard = 1; shard < messages_.size(); ++shard) {
    if (messages_[shard].call == first) continue;
    throw std::logic_error(describe_mismatch("shard 0", first, "shard " + std::to_string(shard),
                                             messages_[shard].call));
  }
}

void ShardGroup::wait_for_all() {
  if (deserted_) throw AbandonedCollective();
  const std::uint64_t meeting = meetings_;
  if (++arrived_ == size()) {
    arrived_ = 0;
    ++meetings_;
    all_arrived_.wake_all();
    return;
  }
  all_arrived_.wait_until(WaitPoint::manner_among(size()),
                          [&] { return meetings_ != meeting || deserted_; });
  if (meetings_ == meeting) throw AbandonedCollective();
}

}  // namespace shardboost::detail
