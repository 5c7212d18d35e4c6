// One process of the jobs that the tests in this folder launch. Usage: shardboost_test_job SCENARIO
// In each scenario that goes wrong, the last process is the one at fault.

#include <fmt/format.h>
#include <unistd.h>

#include <algorithm>
#include <csignal>
#include <cstdio>
#include <cstdlib>
#include <map>
#include <string>
#include <vector>

#include "runtime/cluster/mpi_session.hpp"
#include "runtime/environment.hpp"
#include "shardboost/runtime/cluster.hpp"
#include "shardboost/runtime/error.hpp"
#include "support/simulated_stream.hpp"

namespace shardboost {
namespace {

void say(const std::string& line) {
  std::fputs((line + "\n").c_str(), stdout);
  std::fflush(stdout);
}

void sum(Shard shard, Index count = 1000) {
  Buffer<float> numbers(shard.stream, count);
  numbers.zero();
  shard.communicator.all_reduce(numbers.span(), ReduceOp::sum);
}

DeviceSet open_devices(const Cluster& cluster, const std::string& by_default) {
  const std::string chosen = environment_text("JOB_DEVICES");
  return cluster.devices(chosen.empty() ? by_default : chosen);
}

/// Between two sums, the last rank calls `fault`.
void run_with_fault(FunctionRef<void(Shard)> fault) {
  const Cluster cluster = Cluster::join();
  cluster.run([&] {
    run_on_shards(cluster, open_devices(cluster, "cpu,cpu"), [&](Shard shard) {
      sum(shard);
      if (shard.communicator.rank() == shard.communicator.size() - 1) fault(shard);
      sum(shard);
    });
  });
}

void fail_outside_a_run() {
  const Cluster cluster = Cluster::join();
  cluster.run([&] {
    if (cluster.rank() == cluster.size() - 1) throw std::runtime_error("no such file");
    run_on_shards(cluster, DeviceSet::cpu(1), [](Shard shard) { sum(shard); });
  });
}

void leave_early() {
  const Cluster cluster = Cluster::join();
  if (cluster.rank() < cluster.size() - 1) cluster.run([] {});
}

void fuse_different_lengths() {
  const Cluster cluster = Cluster::join();
  run_on_shards(cluster, DeviceSet::cpu(1), [&](Shard shard) {
    std::vector<int> first(cluster.rank() == cluster.size() - 1 ? 3 : 2);
    std::vector<int> second(5 - first.size());
    shard.communicator.all_reduce_fused_host({first, second}, ReduceOp::sum);
  });
}

void sum_for_ever() {
  const Cluster cluster = Cluster::join();
  run_on_shards(cluster, open_devices(cluster, "cpu"), [&](Shard shard) {
    sum(shard);
    say(fmt::format("running {}", getpid()));
    while (true) sum(shard, 1 << 18);
  });
}

/// Node 0 has three GPUs, and the others one.
void show_map(const Cluster& cluster) {
  const Process& own = cluster.processes()[cluster.rank()];
  const DeviceSet devices = cluster.devices(own.node == 0 ? "cuda:6,cuda:1,cuda:4" : "cuda:2", 0,
                                            test::SimulatedPlatform());
  const Range rows = cluster.rows(devices, 1000);
  say(fmt::format("rank {} node {} local {} {} rows {}-{}", own.mpi_rank, own.node, own.local_rank,
                  devices.name(), rows.begin, rows.end));
}

/// Plays a host program with MPI of its own, which lends its processes in reverse order.
void lend_a_communicator() {
  static MpiModule& mpi = detail::MpiSession::get().mpi;
  mpi.start();
  std::atexit([] {
    say(mpi.running() ? "still running" : "finalised");
    mpi.finish();
  });
  const int rank = mpi.rank(mpi.world());
  const Cluster cluster = Cluster::borrow(mpi.reorder(mpi.world(), -rank));
  say(fmt::format("{} is {} of {}", rank, cluster.rank(), Cluster::join().size()));
}

void send_over_two_gibibytes() {
  const Cluster cluster = Cluster::join();
  run_on_shards(cluster, DeviceSet::cpu(1), [&](Shard shard) {
    constexpr Index count = (Index{1} << 28) + 5;
    Buffer<Index> numbers(shard.stream, count);
    const auto set = [&](Index factor) {
      for (Index index = 0; index < count; ++index) numbers.data()[index] = index * factor;
    };
    const auto holds = [&](Index factor) {
      Index index = 0;
      return std::ranges::all_of(numbers.span(),
                                 [&](Index own) { return own == factor * index++; });
    };
    set(cluster.rank() + 1);
    shard.communicator.all_reduce(numbers.span(), ReduceOp::sum);
    say(holds(3) ? "reduced" : "wrong sum");
    set(cluster.rank() + 1);
    shard.communicator.broadcast(numbers.span(), 1);
    say(holds(2) ? "broadcast" : "wrong copy");
  });
}

const std::map<std::string, void (*)()> scenarios = {
    {"well", [] { run_with_fault([](Shard) {}); }},
    {"throw", [] { run_with_fault([](Shard) { throw InputError("bad label"); }); }},
    {"differ", [] { run_with_fault([](Shard shard) { shard.communicator.barrier(); }); }},
    {"die", [] { run_with_fault([](Shard) { std::raise(SIGKILL); }); }},
    {"exit", [] { run_with_fault([](Shard) { std::exit(0); }); }},
    {"stall", [] { run_with_fault([](Shard) { pause(); }); }},
    {"throw-outside", fail_outside_a_run},
    {"differ-fused", fuse_different_lengths},
    {"leave", leave_early},
    {"for-ever", sum_for_ever},
    {"map", [] { show_map(Cluster::join()); }},
    {"borrow", lend_a_communicator},
    {"huge", send_over_two_gibibytes},
};

}  // namespace
}  // namespace shardboost

int main(int argc, char** argv) {
  using namespace shardboost;
  try {
    scenarios.at(argc > 1 ? argv[1] : "")();
    return 0;
  } catch (const InputError& error) {
    say(fmt::format("input error: {}", error.what()));
    return 2;
  } catch (const std::exception& error) {
    say(fmt::format("error: {}", error.what()));
    return 1;
  }
}
