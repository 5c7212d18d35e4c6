#pragma once

#include <chrono>
#include <vector>

#include "runtime/collective/run.hpp"
#include "runtime/collective/run_cache.hpp"
#include "runtime/collective/transfer.hpp"

namespace shardboost::detail {

/// One shard's collectives between GPUs over their own network. The members are the leaders.
class GpuExchange {
 public:
  /// All ranks find out together whether their devices can be linked, and if so link them.
  GpuExchange(Run& run, int shard, Communicator& ranks);

  [[nodiscard]] bool is_linked() const { return !members_.empty(); }
  void carry_out(const Transfer& transfer);

 private:
  void connect(Communicator& ranks, int members);
  /// Once all ranks are about to make the call, each leader calls `start` and waits for its link.
  void together(const Call& call, FunctionRef<void()> start);
  void wait_for_link();

  Run& run_;
  int shard_;
  Stream& stream_;
  GpuNetwork* network_;
  GpuMembership& membership_;
  /// For each rank, the member that holds its data.
  std::vector<int> members_;
  std::chrono::seconds timeout_;
};

}  // namespace shardboost::detail
