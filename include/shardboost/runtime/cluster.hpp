#pragma once

#include <memory>
#include <stdexcept>
#include <string>
#include <string_view>
#include <vector>

#include "shardboost/runtime/communicator.hpp"
#include "shardboost/runtime/launcher.hpp"

namespace shardboost {
namespace detail {
class MpiLink;
}

/// Another process failed, or the processes made different calls.
class ClusterError : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

struct Process {
  /// Its rank in MPI, by which the launcher and error messages know it.
  int mpi_rank = 0;
  /// Its machine, counted from 0.
  int node = 0;
  /// Its place among the processes of that machine.
  int local_rank = 0;
  std::string host;
  /// Its share of the cores that it may use, and at least one.
  int cores = 1;
};

/// The processes of one job. All of them must make the same calls in the same order, from one
/// thread at a time; only `rank`, `size` and `processes` are free of that.
///
/// An exception that leaves `run` or `run_on_shards` on one process is thrown on all, as InputError
/// if it was one and else as ClusterError, and every later call throws it again. If a process keeps
/// the others waiting for SHARDBOOST_TIMEOUT seconds (600), they say so and end the job.
class Cluster {
 public:
  /// This process alone, whatever started it.
  Cluster();
  /// The processes that a launcher started, ordered by node; without one, this process alone, and
  /// MPI is not loaded. Throws InputError if it cannot reach them all through its MPI.
  static Cluster join();
  /// The processes of a communicator of the host program, in its order. Takes `MPI_Comm_c2f(comm)`,
  /// or mpi4py's `comm.py2f()`. MPI is left running, and must outlast the cluster.
  static Cluster borrow(int fortran_handle);

  Cluster(Cluster&&) noexcept;
  Cluster& operator=(Cluster&&) noexcept;
  /// Waits for the other processes to get here.
  ~Cluster();

  /// This process's position in `processes`. Earlier processes have the shards of lower rank.
  [[nodiscard]] int rank() const;
  [[nodiscard]] int size() const { return static_cast<int>(processes_.size()); }
  [[nodiscard]] const std::vector<Process>& processes() const { return processes_; }

  /// The devices of each process, without starting any. `text` is as for `DeviceSet::parse`.
  /// Processes of a node for which it names the same GPUs divide them, or share them if there are
  /// too few. Each keeps every `cpu` entry.
  [[nodiscard]] std::vector<std::vector<Device>> divide(
      std::string_view text, const GpuPlatform& platform = cuda_platform()) const;
  /// Opens this process's part of that, with `threads` host threads (0: its share of the cores).
  [[nodiscard]] DeviceSet devices(std::string_view text, int threads = 0,
                                  const GpuPlatform& platform = cuda_platform()) const;
  /// The rows that `Shard::rows` gives to this process's shards together. A block distribution of
  /// them over `devices` gives each shard the same.
  [[nodiscard]] Range rows(const DeviceSet& devices, Index count) const;

  /// Calls `body`, and returns when every process has finished its own. Calls may nest.
  void run(FunctionRef<void()> body) const;

 private:
  friend class Peers;
  friend void run_on_shards(const Cluster&, const DeviceSet&, FunctionRef<void(Shard)>);
  explicit Cluster(std::unique_ptr<detail::MpiLink> link);

  /// Null for a process that is alone.
  std::unique_ptr<detail::MpiLink> link_;
  std::vector<Process> processes_;
};

/// Runs `body` on the shards of every process, with one communicator over them all.
void run_on_shards(const Cluster& cluster, const DeviceSet& devices, FunctionRef<void(Shard)> body);

/// For a report: the MPI or the NCCL that would be used, or why there is none. Each loads it.
std::string describe_mpi();
std::string describe_nccl();

}  // namespace shardboost
