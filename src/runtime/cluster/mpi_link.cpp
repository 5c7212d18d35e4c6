#include "runtime/cluster/mpi_link.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cstdlib>
#include <mutex>
#include <set>
#include <utility>

#include "runtime/cluster/placement.hpp"
#include "runtime/collective/patience.hpp"
#include "runtime/host_resources.hpp"
#include "shardboost/runtime/error.hpp"

namespace shardboost::detail {
namespace {

/// MPI counts in `int`, so longer messages go in pieces.
constexpr Index piece_bytes = Index{1} << 30;

constexpr int roll_call_tag = 1;
constexpr int answer_tag = 2;
constexpr std::chrono::seconds roll_call_time{2};

static_assert(static_cast<int>(MpiModule::Type::float64) == static_cast<int>(NumberType::float64) &&
              static_cast<int>(MpiModule::Op::min) == static_cast<int>(ReduceOp::min));

}  // namespace

MpiLink::MpiLink(MpiSession& session, MpiModule::Comm parent, Order order)
    : session_(session),
      mpi_(session.mpi),
      comm_(parent),
      timeout_(collective_timeout()),
      watchdog_(timeout_ + 2 * roll_call_time,
                fmt::format("a call of MPI on {} did not end within {} s (SHARDBOOST_TIMEOUT); "
                            "another process has died or stalled, or the network is down",
                            host_name(), timeout_.count())) {
  guarded([&] {
    comm_ = mpi_.reorder(parent, 0);
    rank_ = mpi_.rank(comm_);
    size_ = mpi_.size(comm_);
  });
  introduce();
  if (order == Order::by_node) order_by_node();
  ++session_.open_links;
}

MpiLink::~MpiLink() {
  --session_.open_links;
  if (!mpi_.running()) return;
  if (std::uncaught_exceptions() > exceptions_at_start_)
    report("it ended with an exception", false);
  if (!failure_) attend({.kind = Call::Kind::leave}, nullptr);
  guarded([&] { mpi_.release(comm_); });
}

template <class T>
std::vector<T> MpiLink::gather(const T& own) {
  std::vector<T> all(static_cast<std::size_t>(size_), own);
  std::vector<Index> bounds;
  for (Index rank = 0; rank <= size_; ++rank)
    bounds.push_back(rank * static_cast<Index>(sizeof own));
  share(writable_bytes(all).data(), bounds);
  return all;
}

// MPI_Comm_split_type cannot be trusted with this: Open MPI 4.1 cuts host names at the first dot,
// and on hosts n.a and n.b gives the processes answers that disagree.
void MpiLink::introduce() {
  struct Card {
    std::array<char, 256> host;
    std::array<char, 64> boot;
  };
  Card own{};
  host_name().copy(own.host.data(), own.host.size() - 1);
  boot_id().copy(own.boot.data(), own.boot.size() - 1);
  std::vector<std::string> machines;
  for (const Card& card : gather(own)) {
    processes_.push_back({.mpi_rank = static_cast<int>(machines.size()), .host = card.host.data()});
    machines.push_back(processes_.back().host + card.boot.data());
  }
  number_nodes(processes_, machines);
}

void MpiLink::order_by_node() {
  guarded([&] {
    mpi_.release(std::exchange(comm_, mpi_.reorder(comm_, node())));
    rank_ = mpi_.rank(comm_);
  });
  std::ranges::stable_sort(processes_, {}, &Process::node);
}

void MpiLink::meet(const Call& call) {
  if (!failure_) attend(call, nullptr);
  if (failure_) std::rethrow_exception(failure_);
}

void MpiLink::report(const std::string& cause, bool is_input_error) {
  const Failure own{cause, is_input_error};
  if (!failure_) attend({.kind = Call::Kind::finish}, &own);
}

void MpiLink::attend(const Call& call, const Failure* own) {
  const auto signature = static_cast<std::int64_t>(call.signature());
  // The largest of a value and of its complement are complements only if all values are the same.
  std::array<std::int64_t, 7> words = {signature,
                                       ~signature,
                                       call.bytes,
                                       ~call.bytes,
                                       call.layout,
                                       ~call.layout,
                                       own != nullptr ? size_ - rank_ : 0};
  guarded([&] { wait_for(mpi_.start_maximum(comm_, words.data(), words.size()), call); });
  if (words[6] != 0) {
    learn_failure(size_ - static_cast<int>(words[6]), own);
  } else if (words[0] != ~words[1] || words[2] != ~words[3] || words[4] != ~words[5]) {
    learn_mismatch(call);
  }
}

void MpiLink::learn_failure(int failed_rank, const Failure* own) {
  std::string cause = own != nullptr ? own->cause : "";
  std::array<Index, 2> header = {std::ssize(cause), own != nullptr && own->is_input_error};
  broadcast(writable_bytes(header).data(), sizeof header, failed_rank);
  cause.resize(static_cast<std::size_t>(header[0]));
  broadcast(writable_bytes(cause).data(), header[0], failed_rank);
  const std::string message = name(failed_rank) + ": " + cause;
  failure_ = header[1] != 0 ? std::make_exception_ptr(InputError(message))
                            : std::make_exception_ptr(ClusterError(message));
}

void MpiLink::learn_mismatch(const Call& call) {
  const std::vector<Call> calls = gather(call);
  const auto odd =
      std::ranges::find_if(calls, [&](const Call& other) { return other != calls[0]; });
  failure_ = std::make_exception_ptr(ClusterError(
      describe_mismatch(name(0), calls[0], name(static_cast<int>(odd - calls.begin())), *odd)));
}

void MpiLink::wait_for(int request, const Call& call) {
  const auto ends_within = [&](std::chrono::seconds limit) {
    for (Patience patience(limit); !mpi_.is_done(request);) {
      if (patience.is_sleeping()) answer_roll_calls();
      if (!patience.pause()) return false;
    }
    return true;
  };
  if (ends_within(timeout_)) return;

  // Those that are waiting too will answer, which leaves the ones to blame.
  while (mpi_.take_signal(comm_, answer_tag) >= 0) {
  }
  std::set<int> silent;
  for (int rank = 0; rank < size_; ++rank) {
    if (rank == rank_) continue;
    silent.insert(rank);
    mpi_.signal(comm_, rank, roll_call_tag);
  }
  if (ends_within(roll_call_time)) return;
  for (int rank = 0; (rank = mpi_.take_signal(comm_, answer_tag)) >= 0;) silent.erase(rank);
  end_job(fmt::format(
      "it waited {} s at {} for {}{}, which has died, stalled or been cut off; if it is only slow, "
      "raise SHARDBOOST_TIMEOUT",
      timeout_.count(), call.describe(), silent.empty() ? "a process" : name(*silent.begin()),
      silent.size() > 1 ? fmt::format(" (and {} more)", silent.size() - 1) : ""));
}

void MpiLink::answer_roll_calls() {
  for (int caller = 0; (caller = mpi_.take_signal(comm_, roll_call_tag)) >= 0;) {
    mpi_.signal(comm_, caller, answer_tag);
  }
}

void MpiLink::all_reduce(Numbers numbers, ReduceOp op) {
  for (Index first = 0; first < numbers.bytes.size(); first += piece_bytes) {
    const Index count = std::min(piece_bytes, numbers.bytes.size() - first) / numbers.width();
    guarded([&] {
      mpi_.all_reduce(comm_, numbers.bytes.data() + first, static_cast<int>(count),
                      static_cast<MpiModule::Type>(numbers.type), static_cast<MpiModule::Op>(op));
    });
  }
}

void MpiLink::share(std::byte* all, const std::vector<Index>& bounds) {
  std::vector<int> starts(static_cast<std::size_t>(size_));
  std::vector<int> counts(starts.size());
  for (Index first = 0; first < bounds.back(); first += piece_bytes) {
    const Index bytes = std::min(piece_bytes, bounds.back() - first);
    const auto within_piece = [&](std::size_t rank) {
      return static_cast<int>(std::clamp<Index>(bounds[rank] - first, 0, bytes));
    };
    for (std::size_t rank = 0; rank < starts.size(); ++rank) {
      starts[rank] = within_piece(rank);
      counts[rank] = within_piece(rank + 1) - starts[rank];
    }
    if (const auto owner = std::ranges::find(counts, bytes); owner != counts.end()) {
      broadcast(all + first, bytes, static_cast<int>(owner - counts.begin()));
    } else {
      guarded([&] { mpi_.all_gather(comm_, all + first, counts.data(), starts.data()); });
    }
  }
}

void MpiLink::broadcast(std::byte* bytes, Index count, int root) {
  guarded([&] { mpi_.broadcast(comm_, bytes, static_cast<int>(count), root); });
}

void MpiLink::guarded(FunctionRef<void()> calls) {
  const Watchdog::Watch watch(watchdog_);
  try {
    calls();
  } catch (const std::exception& error) {
    end_job(fmt::format("MPI failed: {}", error.what()));
  }
}

void MpiLink::end_job(const std::string& cause) {
  static std::mutex first_caller;
  const std::lock_guard lock(first_caller);
  print_last_words((processes_.empty() ? host_name() : name(rank_)) + ": " + cause);
  Watchdog watchdog(roll_call_time, "MPI did not end the other processes");
  const Watchdog::Watch watch(watchdog);
  mpi_.abort(comm_);
  std::_Exit(EXIT_FAILURE);
}

std::string MpiLink::name(int rank) const {
  const Process& process = processes_[static_cast<std::size_t>(rank)];
  return fmt::format("rank {} on {}", process.mpi_rank, process.host);
}

}  // namespace shardboost::detail
