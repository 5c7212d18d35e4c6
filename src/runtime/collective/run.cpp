#include "runtime/collective/run.hpp"

#include <atomic>
#include <exception>
#include <numeric>
#include <stdexcept>

#include "runtime/collective/run_cache.hpp"
#include "runtime/collective/shard_link.hpp"

namespace shardboost {
namespace detail {
namespace {

int leader_of(const DeviceSet& devices, int shard) {
  const Device device = devices.device(ShardId(shard));
  if (!device.is_gpu()) return shard;
  int leader = 0;
  while (devices.device(ShardId(leader)) != device) ++leader;
  return leader;
}

}  // namespace

Run::Run(const DeviceSet& devices, ProcessLink* processes)
    : group(devices.size()),
      devices(devices),
      processes(processes),
      first_ranks{0, devices.size()} {
  for (int shard = 0; shard < devices.size(); ++shard) {
    leaders.push_back(leader_of(devices, shard));
    has_followers |= leaders.back() != shard;
  }
  if (processes == nullptr) return;
  const auto own = static_cast<std::size_t>(processes->rank());
  first_ranks.assign(static_cast<std::size_t>(processes->size()) + 1, 0);
  first_ranks[own + 1] = devices.size();
  processes->meet({.kind = Call::Kind::start});
  processes->all_reduce(first_ranks, ReduceOp::sum);
  std::partial_sum(first_ranks.begin(), first_ranks.end(), first_ranks.begin());
  first_rank = static_cast<int>(first_ranks[own]);
}

void Run::execute(FunctionRef<void(Shard)> body) {
  std::vector<std::exception_ptr> errors(leaders.size());
  std::atomic<bool> abandoned = false;

  const auto attempt = [&](int shard, FunctionRef<void()> step) {
    try {
      step();
    } catch (const AbandonedCollective&) {
      abandoned = true;
    } catch (...) {
      std::exception_ptr& error = errors[static_cast<std::size_t>(shard)];
      if (!error) error = std::current_exception();
    }
  };
  devices.run_cache().threads.run(devices.size(), [&](int shard) {
    Stream& stream = devices.stream(ShardId(shard));
    attempt(shard, [&] {
      const Stream::Scope scope(stream);
      ShardLink link(*this, shard);
      Communicator communicator(link);
      body({stream, communicator});
    });
    group.leave();
    attempt(shard, [&] {
      const std::lock_guard turn(stream.mutex());
      stream.synchronize();
    });
  });

  // The lowest rank holds the earliest rows, so its error is the one that a lone shard would meet.
  // But what a shard throws once it is released from a collective only follows from another's.
  for (const bool released : {false, true}) {
    for (int shard = 0; shard < group.size(); ++shard) {
      const std::exception_ptr& error = errors[static_cast<std::size_t>(shard)];
      if (error && group.was_released(shard) == released) std::rethrow_exception(error);
    }
  }
  if (abandoned) throw std::logic_error("a shard finished while the others waited in a collective");
}

}  // namespace detail

void run_on_shards(const DeviceSet& devices, FunctionRef<void(Shard)> body) {
  detail::Run(devices, nullptr).execute(body);
}

}  // namespace shardboost
