// Times our all-reduce against the bare call. Usage: mpirun -n N bench_all_reduce [cuda]

#include <mpi.h>

#include <array>
#include <cstdio>
#include <string>

#include "compare.hpp"

#ifdef WITH_NCCL
#include <nccl.h>
#endif

using namespace shardboost;

namespace {

void compare_sizes(Shard shard, const char* rival, FunctionRef<void(Span<std::uint64_t>)> bare) {
  for (const Index kibibytes : {1, 64, 1024, 16 * 1024}) {
    Buffer<std::uint64_t> words(shard.stream, kibibytes * 128);
    words.zero();
    const std::string name = "all_reduce of " + std::to_string(kibibytes) + " KiB, " + rival;
    compare(
        name.c_str(), static_cast<int>(std::clamp<Index>(16 * 1024 / kibibytes, 2, 16)),
        [&] { shard.communicator.all_reduce(words.span(), ReduceOp::sum); },
        [&] { bare(words.span()); }, [] { MPI_Barrier(MPI_COMM_WORLD); });
  }
}

void against_mpi(Shard shard) {
  compare_sizes(shard, "MPI", [](Span<std::uint64_t> words) {
    MPI_Allreduce(MPI_IN_PLACE, words.data(), static_cast<int>(words.size()), MPI_UINT64_T, MPI_SUM,
                  MPI_COMM_WORLD);
  });
}

/// The rival is a blocking communicator, which also waits for each result.
void against_nccl([[maybe_unused]] Shard shard) {
#ifdef WITH_NCCL
  std::array<ncclUniqueId, 1> id{};
  if (shard.communicator.rank() == 0) ncclGetUniqueId(id.data());
  shard.communicator.broadcast_host(id);
  ncclComm_t comm = nullptr;
  require(ncclCommInitRank(&comm, shard.communicator.size(), id[0], shard.communicator.rank()) ==
          ncclSuccess);
  compare_sizes(shard, "NCCL", [&](Span<std::uint64_t> words) {
    ncclAllReduce(words.data(), words.data(), words.size(), ncclUint64, ncclSum, comm,
                  static_cast<cudaStream_t>(shard.stream.native_handle()));
    shard.stream.synchronize();
  });
  ncclCommDestroy(comm);
#else
  throw std::runtime_error("this benchmark was built without NCCL");
#endif
}

}  // namespace

int main(int argc, char** argv) {
  const Cluster cluster = Cluster::join();
  const DeviceSet devices = cluster.devices(argc > 1 ? argv[1] : "cpu");
  if (cluster.size() == 1 || devices.size() > 1) {
    std::fputs("Start two processes or more, with one device each.\n", stderr);
    return 2;
  }
  if (cluster.rank() != 0) require(std::freopen("/dev/null", "w", stdout) != nullptr);
  run_on_shards(cluster, devices,
                devices.device(ShardId(0)).is_gpu() ? &against_nccl : &against_mpi);
}
