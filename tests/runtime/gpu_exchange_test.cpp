#include <gmock/gmock.h>

#include <cstdlib>
#include <string>
#include <vector>

#include "runtime/collective/run_cache.hpp"
#include "runtime/simulated_network.hpp"
#include "shardboost/runtime/communicator.hpp"
#include "support/refusal.hpp"
#include "support/simulated_stream.hpp"

namespace shardboost {
namespace {

using testing::HasSubstr;

class LinkedShards : public testing::Test {
 protected:
  DeviceSet linked(const char* names) {
    DeviceSet devices = test::simulated(names);
    devices.run_cache().network = &network;
    return devices;
  }

  static void count_ranks(const DeviceSet& devices) {
    run_on_shards(devices, [&](Shard shard) {
      const std::vector<int> one = {1};
      Buffer<int> count(shard.stream, one);
      shard.communicator.all_reduce(count.span(), ReduceOp::sum);
      EXPECT_EQ(count.download()[0], devices.size());
    });
  }

  test::SimulatedNetwork network;
};

TEST_F(LinkedShards, BypassTheHostAndKeepTheirGroupBetweenRuns) {
  const DeviceSet devices = linked("cuda:4,cuda:1,cuda:4");
  count_ranks(devices);
  count_ranks(devices);
  EXPECT_EQ(network.groups, 1);
  EXPECT_EQ(network.transfers, 2);
  EXPECT_EQ(test::SimulatedStream::of(devices, 0).downloads(), 2);
}

TEST_F(LinkedShards, AreNotLinkedOnOneGpuOrBesideACpuOrWithoutTheLibrary) {
  count_ranks(linked("cuda:4,cuda:4"));
  count_ranks(linked("cuda:4,cuda:1,cpu"));
  network.available = false;
  count_ranks(linked("cuda:4,cuda:1"));
  EXPECT_EQ(network.groups, 0);
}

TEST_F(LinkedShards, AllStopWhenOneLinkFailsAndLinkAgainInTheNextRun) {
  const DeviceSet devices = linked("cuda:4,cuda:1,cuda:6");
  network.broken_member = 2;
  EXPECT_EQ(refusal<DeviceError>([&] { count_ranks(devices); }), "the link is down");
  network.broken_member = -1;
  count_ranks(devices);
  EXPECT_EQ(network.groups, 2);
}

TEST_F(LinkedShards, GiveUpOnATransferThatNeverEnds) {
  const DeviceSet devices = linked("cuda:4,cuda:1");
  network.silent_member = 1;
  setenv("SHARDBOOST_TIMEOUT", "1", 1);
  EXPECT_THAT(refusal<DeviceError>([&] { count_ranks(devices); }), HasSubstr("waited 1 s"));
  unsetenv("SHARDBOOST_TIMEOUT");
}

}  // namespace
}  // namespace shardboost
