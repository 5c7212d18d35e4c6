#include "shardboost/runtime/communicator.hpp"

#include <gmock/gmock.h>

#include <cstdint>
#include <stdexcept>
#include <string>
#include <thread>
#include <vector>

#include "shardboost/runtime/buffer.hpp"
#include "shardboost/runtime/error.hpp"
#include "support/on_devices.hpp"
#include "support/sequence.hpp"
#include "support/simulated_stream.hpp"

namespace shardboost {
namespace {

using test::SimulatedStream;
using testing::HasSubstr;
using testing::ThrowsMessage;
using Words = std::vector<std::uint64_t>;
using Communicators = test::OnDevices;

/// Word w of rank r is w + r.
void expect_sums(Shard shard, Index count) {
  const std::uint64_t ranks = shard.communicator.size();
  const Words mine = test::sequence<std::uint64_t>(count, shard.communicator.rank());
  Buffer<std::uint64_t> words(shard.stream, mine);
  shard.communicator.all_reduce(words.span(), ReduceOp::sum);

  Words expected = test::sequence<std::uint64_t>(count);
  for (std::uint64_t& word : expected) word = word * ranks + ranks * (ranks - 1) / 2;
  EXPECT_TRUE(words.download() == expected) << count;
}

void meet(Shard shard, std::size_t count = 1) {
  Words words(count);
  shard.communicator.all_reduce_host(words, ReduceOp::sum);
}

TEST_P(Communicators, GiveEachShardItsRankAndStream) {
  std::vector<Stream*> streams(devices.size());
  const auto caller = std::this_thread::get_id();
  run_on_shards(devices, [&](Shard shard) {
    EXPECT_EQ(shard.communicator.size(), devices.size());
    EXPECT_EQ(std::this_thread::get_id() == caller, shard.communicator.rank() == 0);
    streams.at(shard.communicator.rank()) = &shard.stream;
  });
  for (int rank = 0; rank < devices.size(); ++rank)
    EXPECT_EQ(streams[rank], &devices.stream(ShardId(rank)));
}

TEST_P(Communicators, SumDeviceWordsOfAnyLength) {
  run_on_shards(devices, [](Shard shard) {
    for (const Index count : {0, 1, 2, 1000, 300'007, 5}) expect_sums(shard, count);
  });
}

TEST_P(Communicators, KeepManyQuickCollectivesApart) {
  const std::uint64_t ranks = devices.size();
  run_on_shards(devices, [&](Shard shard) {
    const std::uint64_t rank = shard.communicator.rank();
    for (std::uint64_t round = 0; round < 1000; ++round) {
      Words largest = {round + rank, ~rank};
      shard.communicator.all_reduce_host(largest, ReduceOp::max);
      ASSERT_EQ(largest, (Words{round + ranks - 1, ~std::uint64_t{0}}));
      Words negative = {-round};
      shard.communicator.all_reduce_host(negative, ReduceOp::sum);
      ASSERT_EQ(negative, Words{-(round * ranks)});
    }
  });
}

TEST_P(Communicators, RethrowTheRealCauseFromAnyShardAndCarryOn) {
  for (int failing = 0; failing < devices.size(); ++failing) {
    const auto body = [&](Shard shard) {
      meet(shard);
      if (shard.communicator.rank() == failing) throw InputError("bad label");
      meet(shard);
      ADD_FAILURE() << "a collective finished without one of its shards";
    };
    EXPECT_THAT([&] { run_on_shards(devices, body); },
                ThrowsMessage<InputError>(HasSubstr("bad label")));
  }
  run_on_shards(devices, [](Shard shard) { expect_sums(shard, 10); });
}

SB_TEST_ON_EACH_DEVICE_SET(Communicators);

void run_on_three_shards(FunctionRef<void(Shard, int rank)> body) {
  run_on_shards(DeviceSet::parse("cpu,cpu,cpu"),
                [&](Shard shard) { body(shard, shard.communicator.rank()); });
}

TEST(RunOnShards, RethrowsTheErrorOfTheLowestRank) {
  const auto body = [](Shard shard, int rank) {
    if (rank > 0) throw InputError("rank " + std::to_string(rank));
    meet(shard);
  };
  EXPECT_THAT([&] { run_on_three_shards(body); }, ThrowsMessage<InputError>(HasSubstr("rank 1")));
}

TEST(RunOnShards, ReportsAMissedCollectiveInsteadOfHanging) {
  const auto body = [](Shard shard, int rank) {
    if (rank != 1) meet(shard);
  };
  EXPECT_THAT([&] { run_on_three_shards(body); },
              ThrowsMessage<std::logic_error>(HasSubstr("a shard finished")));
}

TEST(RunOnShards, ReportsMessagesOfDifferentLengths) {
  const auto body = [](Shard shard, int rank) { meet(shard, 1 + rank); };
  EXPECT_THAT([&] { run_on_three_shards(body); },
              ThrowsMessage<std::logic_error>(
                  HasSubstr("but shard 1 reached all_reduce_host (sum, 16 bytes")));
}

TEST(RunOnShards, ReportsFusedBuffersOfDifferentLengthsWithTheSameTotal) {
  const auto on_host = [](Shard shard, int rank) {
    Words first(2 + rank);
    Words second(3 - rank);
    shard.communicator.all_reduce_fused_host({first, second}, ReduceOp::sum);
  };
  const auto on_device_with_one_empty = [](Shard shard, int rank) {
    Buffer<float> first(shard.stream, rank == 2 ? 5 : 0);
    Buffer<float> second(shard.stream, rank == 2 ? 0 : 5);
    shard.communicator.all_reduce_fused({first.span(), second.span()}, ReduceOp::sum);
  };
  EXPECT_THAT([&] { run_on_three_shards(on_host); },
              ThrowsMessage<std::logic_error>(HasSubstr(
                  "shard 0 and shard 1 reached all_reduce_fused_host (sum, 40 bytes of uint64) "
                  "with buffers that differ")));
  EXPECT_THAT(
      [&] { run_on_three_shards(on_device_with_one_empty); },
      ThrowsMessage<std::logic_error>(HasSubstr("shard 0 and shard 2 reached all_reduce_fused (")));
}

void meet_and_wrap_errors(Shard shard) {
  try {
    meet(shard);
  } catch (const std::exception& error) {
    throw std::runtime_error(std::string("step failed: ") + error.what());
  }
}

TEST(RunOnShards, PrefersTheCauseToWhatReleasedShardsThrow) {
  const auto body = [](Shard shard, int rank) {
    if (rank == 2) throw InputError("bad label");
    meet_and_wrap_errors(shard);
  };
  EXPECT_THAT([&] { run_on_three_shards(body); },
              ThrowsMessage<InputError>(HasSubstr("bad label")));
}

TEST(RunOnShards, RethrowsWhatAReleasedShardThrowsIfNoOtherFailed) {
  const auto body = [](Shard shard, int rank) {
    if (rank != 2) meet_and_wrap_errors(shard);
  };
  EXPECT_THAT([&] { run_on_three_shards(body); },
              ThrowsMessage<std::runtime_error>(HasSubstr("step failed: another shard")));
}

TEST(RunOnShards, ReducesInStreamOrderAndWaitsForQueuedWork) {
  const DeviceSet devices = SimulatedStream::devices(3, SimulatedStream::Timing::deferred);
  run_on_shards(devices, [](Shard shard) { expect_sums(shard, 100); });
  for (int rank = 0; rank < 3; ++rank) EXPECT_TRUE(SimulatedStream::of(devices, rank).idle());
}

TEST(RunOnShards, CopiesNothingForALoneShard) {
  const DeviceSet devices = SimulatedStream::devices(1);
  run_on_shards(devices, [](Shard shard) {
    Buffer<std::uint64_t> words(shard.stream, 8);
    shard.communicator.all_reduce(words.span(), ReduceOp::sum);
  });
  EXPECT_EQ(SimulatedStream::of(devices, 0).downloads(), 0);
}

}  // namespace
}  // namespace shardboost
