#pragma once

#include <chrono>
#include <exception>
#include <string>
#include <vector>

#include "runtime/cluster/mpi_session.hpp"
#include "runtime/cluster/watchdog.hpp"
#include "runtime/collective/process_link.hpp"
#include "shardboost/runtime/cluster.hpp"

namespace shardboost::detail {

/// Links processes through a communicator of its own.
///
/// MPI cannot cancel a collective, so a process that fails does not just leave: it goes to the next
/// meeting and says so there. All then know, none starts another transfer, and MPI stays sound.
class MpiLink final : public ProcessLink {
 public:
  enum class Order : std::uint8_t { by_node, as_given };

  MpiLink(MpiSession& session, MpiModule::Comm parent, Order order);
  ~MpiLink() override;

  [[nodiscard]] int rank() const override { return rank_; }
  [[nodiscard]] int size() const override { return size_; }
  [[nodiscard]] int node() const override {
    return processes_[static_cast<std::size_t>(rank_)].node;
  }
  /// Their cores are not filled in.
  [[nodiscard]] const std::vector<Process>& processes() const { return processes_; }

  void meet(const Call& call) override;
  void all_reduce(Numbers numbers, ReduceOp op) override;
  void share(std::byte* all, const std::vector<Index>& bounds) override;
  [[noreturn]] void end_job(const std::string& cause) override;

  /// Tells the others of this process's failure, unless all know of one already.
  void report(const std::string& cause, bool is_input_error);

 private:
  struct Failure {
    const std::string& cause;
    bool is_input_error;
  };

  void introduce();
  void order_by_node();
  /// Sets `failure_` unless all are well and make the same call.
  void attend(const Call& call, const Failure* own);
  void learn_failure(int failed_rank, const Failure* own);
  void learn_mismatch(const Call& call);
  void wait_for(int request, const Call& call);
  void answer_roll_calls();
  /// Makes MPI calls under the watchdog, and ends the job if one fails.
  void guarded(FunctionRef<void()> calls);
  void broadcast(std::byte* bytes, Index count, int root);
  template <class T>
  std::vector<T> gather(const T& own);
  /// Such as `rank 3 on host-b`.
  [[nodiscard]] std::string name(int rank) const;

  MpiSession& session_;
  MpiModule& mpi_;
  MpiModule::Comm comm_;
  std::chrono::seconds timeout_;
  Watchdog watchdog_;
  int rank_ = 0;
  int size_ = 1;
  std::vector<Process> processes_;
  int exceptions_at_start_ = std::uncaught_exceptions();
  /// Set on all processes at the same meeting, which is then the last.
  std::exception_ptr failure_;
};

}  // namespace shardboost::detail
