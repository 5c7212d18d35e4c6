#include <gmock/gmock.h>

#include <cstdint>
#include <string>
#include <vector>

#include "runtime/collective/run_cache.hpp"
#include "runtime/simulated_network.hpp"
#include "shardboost/runtime/vector_collectives.hpp"
#include "support/on_devices.hpp"
#include "support/refusal.hpp"
#include "support/sequence.hpp"
#include "support/simulated_stream.hpp"

namespace shardboost {
namespace {

using test::sequence;
using test::to_vector;
using testing::ElementsAre;

/// Also run under mpirun, where every process has the devices of the parameter.
class CommunicatorCalls : public testing::TestWithParam<const char*> {
 public:
  static constexpr auto label = test::OnDevices::label;

 protected:
  CommunicatorCalls() {
    if (!is_real()) devices.run_cache().network = cluster.size() == 1 ? &network : nullptr;
  }

  /// GPUs after 0 are simulated.
  static bool is_real() { return std::string(GetParam()).find("cuda:0") != std::string::npos; }

  void run(FunctionRef<void(Shard, int rank, int size)> body) {
    run_on_shards(cluster, devices, [&](Shard shard) {
      body(shard, shard.communicator.rank(), shard.communicator.size());
    });
  }

  Cluster cluster = Cluster::join();
  test::SimulatedNetwork network;
  DeviceSet devices = is_real() ? DeviceSet::parse(GetParam(), 2) : test::simulated(GetParam());
};

/// Element i of rank r is i + r + first.
template <class T>
void expect_reductions(Shard shard, Index count, T first) {
  const auto size = static_cast<T>(shard.communicator.size());
  const std::vector<T> own = sequence<T>(count, first + static_cast<T>(shard.communicator.rank()));
  const auto expect = [&](ReduceOp op, const std::vector<T>& expected) {
    std::vector<T> on_host = own;
    Buffer<T> on_device(shard.stream, own);
    shard.communicator.all_reduce_host(on_host, op);
    shard.communicator.all_reduce(on_device.span(), op);
    EXPECT_TRUE(on_host == expected && on_device.download() == expected)
        << count << " from " << first << ", operation " << static_cast<int>(op);
  };
  std::vector<T> sums = sequence(count, first);
  for (T& sum : sums) sum = sum * size + size * (size - 1) / 2;
  expect(ReduceOp::sum, sums);
  expect(ReduceOp::min, sequence(count, first));
  expect(ReduceOp::max, sequence<T>(count, first + size - 1));
}

TEST_P(CommunicatorCalls, ReduceEveryTypeWithEveryOperation) {
  run([](Shard shard, int, int) {
    for (const Index count : {0, 3, 9'001}) {
      // Each run of values crosses the point at which signed and unsigned orders part.
      expect_reductions<std::int32_t>(shard, count, -2);
      expect_reductions<std::int64_t>(shard, count, -2);
      expect_reductions<std::uint32_t>(shard, count, INT32_MAX - 1);
      expect_reductions<std::uint64_t>(shard, count, INT64_MAX - 1);
      expect_reductions<float>(shard, count, -1.5);
      expect_reductions<double>(shard, count, -1.5);
    }
  });
}

TEST_P(CommunicatorCalls, FuseBuffersOfMixedTypes) {
  run([](Shard shard, int, int size) {
    std::vector<int> first = {1, 2};
    std::vector<double> second = {0.5};
    std::vector<int> third = {3};
    std::vector<int> none;
    Buffer<int> one(shard.stream, first);
    Buffer<double> two(shard.stream, second);
    Buffer<int> three(shard.stream, third);
    shard.communicator.all_reduce_fused_host({first, second, none, third}, ReduceOp::sum);
    shard.communicator.all_reduce_fused({one, two, three}, ReduceOp::sum);
    EXPECT_THAT(first, ElementsAre(size, 2 * size));
    EXPECT_THAT(second, ElementsAre(0.5 * size));
    EXPECT_THAT(third, ElementsAre(3 * size));
    EXPECT_TRUE(one.download() == first && two.download() == second && three.download() == third);
  });
}

TEST_P(CommunicatorCalls, BroadcastFromEveryRank) {
  run([](Shard shard, int rank, int size) {
    for (int root = 0; root < size; ++root) {
      std::string text(rank * 50'001, static_cast<char>('a' + rank));
      shard.communicator.broadcast_host(text, root);
      EXPECT_TRUE(text == std::string(root * 50'001, static_cast<char>('a' + root)));
      const std::vector<int> own = sequence(1001, rank);
      Buffer<int> numbers(shard.stream, own);
      shard.communicator.broadcast(numbers.span(), root);
      EXPECT_EQ(numbers.download(), sequence(1001, root));
    }
    EXPECT_THAT(refusal([&] { shard.communicator.broadcast_host(std::string(), size); }),
                testing::HasSubstr("cannot broadcast"));
  });
}

TEST_P(CommunicatorCalls, GatherPartsOfUnequalSizes) {
  run([](Shard shard, int rank, int size) {
    const auto part = [](int of) { return sequence(of == 1 ? 0 : 9001 + of, 100'000 * of); };
    const std::vector<int> own = part(rank);
    const Buffer<int> on_device(shard.stream, own);
    const auto from_host = shard.communicator.all_gather_host(own);
    const auto from_device = shard.communicator.all_gather(on_device.span());
    for (int other = 0; other < size; ++other) {
      EXPECT_TRUE(to_vector(from_host.of(other)) == part(other)) << other;
    }
    EXPECT_EQ(from_device.bounds, from_host.bounds);
    EXPECT_TRUE(from_device.values.download() == from_host.values);
    EXPECT_TRUE(shard.communicator.all_gather_host(std::string()).values.empty());
  });
}

TEST_P(CommunicatorCalls, LetAShardWorkAlone) {
  run([](Shard shard, int rank, int size) {
    const Shard alone = shard.alone();
    EXPECT_TRUE(&alone.stream == &shard.stream && alone.id() == shard.id());
    EXPECT_EQ(alone.rows(10), (Range{0, 10}));
    EXPECT_EQ(shard.rows(2 * size), (Range{2 * rank, 2 * rank + 2}));
    for (int pass = 0; pass < rank; ++pass) expect_reductions(alone, 5, 1);
    shard.communicator.barrier();
  });
}

TEST_P(CommunicatorCalls, TakeShardedVectors) {
  const int ranks = cluster.size() * devices.size();
  const auto block = Distribution::block(devices);
  const Range rows = cluster.rows(devices, 2 * ranks);
  ShardedVector<Index> numbers(sequence<Index>(rows.size(), rows.begin), block);
  EXPECT_EQ(all_gather(cluster, numbers), sequence<Index>(2 * ranks));

  ShardedVector<Index> last = numbers;
  broadcast(cluster, last, ranks - 1);
  EXPECT_EQ(last.host()[1], 2 * ranks - 1);

  ShardedVector<float> halves(devices.size(), block, 0.5);
  all_reduce(cluster, ReduceOp::sum, numbers, halves);
  EXPECT_EQ(numbers.host()[rows.size() - 1], ranks * ranks);
  EXPECT_EQ(halves.host()[0], 0.5 * ranks);
}

SB_TEST_ON(Cpu, CommunicatorCalls, "cpu", "cpu,cpu,cpu", "cuda:1,cuda:1",
           "cuda:4,cuda:1,cuda:1,cuda:6", "cuda:4,cpu,cuda:1,cuda:4,cuda:1");
SB_TEST_ON(Gpu, CommunicatorCalls, "cuda:0", "cuda:0,cuda:0", "cpu,cuda:0,cuda:0");

}  // namespace
}  // namespace shardboost
