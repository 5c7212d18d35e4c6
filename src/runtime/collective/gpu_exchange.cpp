#include "runtime/collective/gpu_exchange.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <functional>
#include <set>
#include <string_view>

#include "runtime/collective/patience.hpp"
#include "shardboost/runtime/error.hpp"

namespace shardboost::detail {
namespace {

/// What a rank tells the others about its device.
struct GpuSeat {
  /// A hash; 0 if it has no address.
  std::size_t address;
  Index leader_rank;
};

template <class T>
std::size_t nonzero_hash(const T& elements) {
  const auto* bytes = reinterpret_cast<const char*>(elements.data());
  return std::hash<std::string_view>()({bytes, elements.size() * sizeof elements[0]}) | 1;
}

/// Numbers the leaders, and gives each rank its leader's number. Empty if they cannot be linked.
std::vector<int> number_members(const std::vector<GpuSeat>& seats) {
  std::vector<int> members;
  std::set<std::size_t> addresses;
  for (const GpuSeat& seat : seats) {
    if (seat.leader_rank < std::ssize(members)) {
      members.push_back(members[static_cast<std::size_t>(seat.leader_rank)]);
      continue;
    }
    members.push_back(static_cast<int>(addresses.size()));
    if (seat.address == 0 || !addresses.insert(seat.address).second) return {};
  }
  return members;
}

/// Whether all ranks have the same value, and it is not 0.
bool all_agree(Communicator& ranks, std::size_t value) {
  std::array words = {value, ~value};
  ranks.all_reduce_host(words, ReduceOp::max);
  return words[0] != 0 && words[0] == ~words[1];
}

}  // namespace

GpuExchange::GpuExchange(Run& run, int shard, Communicator& ranks)
    : run_(run),
      shard_(shard),
      stream_(run.devices.stream(ShardId(shard))),
      network_(run.devices.run_cache().network),
      membership_(run.devices.run_cache().memberships[static_cast<std::size_t>(shard)]),
      timeout_(collective_timeout()) {
  const int node = run.processes != nullptr ? run.processes->node() : 0;
  const auto address = network_ != nullptr ? network_->address(stream_, node) : std::nullopt;
  const std::array own = {
      GpuSeat{address ? nonzero_hash(*address) : 0, run.first_rank + run.leader(shard)}};
  const std::vector<GpuSeat> seats = ranks.all_gather_host(own).values;
  std::vector<int> members = number_members(seats);
  if (members.empty() || !all_agree(ranks, network_->is_available() ? 1 : 0)) return;

  members_ = std::move(members);
  const std::size_t layout = nonzero_hash(seats);
  if (all_agree(ranks, membership_.layout == layout ? membership_.group : 0)) return;
  connect(ranks, std::ranges::max(members_) + 1);
  membership_.layout = layout;
}

void GpuExchange::connect(Communicator& ranks, int members) {
  membership_ = {};
  GpuNetwork::GroupId group{};
  if (ranks.rank() == 0) group = network_->new_group();
  ranks.broadcast_host(group);
  together({.kind = Call::Kind::barrier}, [&] {
    const int member = members_[static_cast<std::size_t>(ranks.rank())];
    membership_.link = network_->connect(stream_, group, member, members);
  });
  membership_.group = nonzero_hash(group);
}

void GpuExchange::carry_out(const Transfer& transfer) {
  together(transfer.call, [&] {
    if (transfer.reduces()) {
      return membership_.link->start_all_reduce(transfer.numbers(), transfer.call.op);
    }
    std::vector<GpuLink::Part> parts;
    for (int rank = 0; rank < run_.ranks(); ++rank) {
      const Range part = transfer.part(rank);
      if (part.size() == 0) continue;
      parts.push_back(
          {{transfer.data + part.begin, part.size()}, members_[static_cast<std::size_t>(rank)]});
    }
    membership_.link->start_sharing(parts);
  });
}

void GpuExchange::together(const Call& call, FunctionRef<void()> start) {
  const auto transfer = [&] {
    if (run_.leader(shard_) != shard_) return;
    try {
      start();
      wait_for_link();
    } catch (const std::exception& error) {
      // The other processes are inside the transfer, where no word of ours can reach them.
      if (run_.processes != nullptr) run_.processes->end_job(error.what());
      run_.gpu_link_failed = true;
      membership_ = {};
      throw;
    }
  };
  run_.group.together(shard_, call, nullptr,
                      {[&] { run_.meet_processes(shard_, call); }, transfer});
}

void GpuExchange::wait_for_link() {
  // Even the shortest sleep ends some 50 microseconds late, so only a stalled transfer gets one.
  Patience patience(timeout_, std::chrono::milliseconds(200));
  while (!membership_.link->is_done()) {
    if (run_.gpu_link_failed) throw AbandonedCollective();
    if (patience.pause()) continue;
    throw DeviceError(fmt::format(
        "{} waited {} s for the other GPUs (SHARDBOOST_TIMEOUT); a process or the network has "
        "failed, and NCCL_DEBUG=WARN may say which",
        stream_.device().name(), timeout_.count()));
  }
}

}  // namespace shardboost::detail
