#include "runtime/collective/host_exchange.hpp"

#include <algorithm>
#include <vector>

#include "runtime/collective/merge.hpp"

namespace shardboost::detail {
namespace {

/// Each shard works on one slice of the data of all shards, with its own threads.
class HostExchange {
 public:
  HostExchange(Run& run, int shard, const Transfer& transfer)
      : run_(run), group_(run.group), transfer_(transfer), shard_(shard) {}

  /// Calls `body` on runs that stay in cache between being collected and being handed out.
  void on_own_slice(FunctionRef<void(Range bytes)> body) const {
    constexpr Index run_bytes = Index{32} << 10;
    constexpr auto line = static_cast<Index>(cache_line_bytes);
    if (group_.size() == 1) return;
    const Range lines = even_part(divide_up(transfer_.call.bytes, line), group_.size(), shard_);
    const Index begin = lines.begin * line;
    const Index size = std::min(lines.end * line, transfer_.call.bytes) - begin;
    if (size <= 0) return;
    run_.devices.stream(ShardId(shard_)).pool().run_ranges(size, run_bytes, [&](Range run, int) {
      body({begin + run.begin, begin + run.end});
    });
  }

  void collect_in_shard_0(Range bytes) const {
    std::byte* result = group_.data(0);
    for (int other = 1; other < group_.size(); ++other) {
      const std::byte* data = group_.data(other);
      if (transfer_.reduces()) {
        if (data == nullptr) continue;
        merge_on_host({{result + bytes.begin, bytes.size()}, transfer_.call.type},
                      data + bytes.begin, transfer_.call.op);
        continue;
      }
      if (data == nullptr) data = group_.data(run_.leader(other));
      const Range part = transfer_.part(run_.first_rank + other);
      const Index begin = std::max(bytes.begin, part.begin);
      const Index end = std::min(bytes.end, part.end);
      if (begin < end && data != result) std::copy(data + begin, data + end, result + begin);
    }
  }

  void exchange_with_processes() const {
    if (shard_ != 0) return;
    std::vector<Index> bounds;
    if (!transfer_.reduces()) {
      for (const Index rank : run_.first_ranks) {
        bounds.push_back((*transfer_.bounds)[static_cast<std::size_t>(rank)]);
      }
    }
    run_.processes->meet(transfer_.call);
    if (transfer_.reduces()) {
      run_.processes->all_reduce(transfer_.numbers(), transfer_.call.op);
    } else {
      run_.processes->share(transfer_.data, bounds);
    }
  }

  void hand_out(Range bytes) const {
    for (int other = 1; other < group_.size(); ++other) {
      std::byte* data = group_.data(other);
      if (data != nullptr)
        std::copy_n(group_.data(0) + bytes.begin, bytes.size(), data + bytes.begin);
    }
  }

 private:
  Run& run_;
  const ShardGroup& group_;
  const Transfer& transfer_;
  int shard_;
};

}  // namespace

void exchange_on_host(Run& run, int shard, const Transfer& transfer) {
  const HostExchange exchange(run, shard, transfer);
  if (run.processes == nullptr) {
    const auto in_one_pass = [&] {
      exchange.on_own_slice([&](Range bytes) {
        exchange.collect_in_shard_0(bytes);
        exchange.hand_out(bytes);
      });
    };
    return run.group.together(shard, transfer.call, transfer.data, {in_one_pass});
  }
  run.group.together(
      shard, transfer.call, transfer.data,
      {[&] { exchange.on_own_slice([&](Range bytes) { exchange.collect_in_shard_0(bytes); }); },
       [&] { exchange.exchange_with_processes(); },
       [&] { exchange.on_own_slice([&](Range bytes) { exchange.hand_out(bytes); }); }});
}

}  // namespace shardboost::detail
