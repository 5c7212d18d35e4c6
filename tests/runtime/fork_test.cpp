// No name here selects these tests for TSan, which cannot start threads in a forked child.

#include <gtest/gtest.h>
#include <sys/wait.h>
#include <unistd.h>

#include <chrono>
#include <latch>
#include <optional>
#include <thread>
#include <vector>

#include "shardboost/runtime/communicator.hpp"
#include "shardboost/runtime/thread_pool.hpp"

namespace shardboost {
namespace {

/// Ends only if every shard has a thread, and so has every worker of its pool.
bool uses_every_thread(const DeviceSet& devices) {
  std::vector<int> met(devices.size());
  run_on_shards(devices, [&](Shard shard) {
    ThreadPool& pool = shard.stream.pool();
    std::latch all_busy(pool.size());
    pool.run(pool.size(), [&](Index, int) { all_busy.arrive_and_wait(); });
    std::vector<int> ones = {1};
    shard.communicator.all_reduce_host(ones, ReduceOp::sum);
    met[shard.id().index()] = ones[0];
  });
  return met == std::vector<int>(devices.size(), devices.size());
}

bool holds_in_a_child(FunctionRef<bool()> check) {
  // Lets idle threads fall asleep, which leaves waiters in their condition variables.
  std::this_thread::sleep_for(std::chrono::milliseconds(20));
  const pid_t child = fork();
  if (child == 0) {
    alarm(60);  // So that a hang is a failure.
    [&]() noexcept { _exit(check() ? 0 : 1); }();
  }
  int status = 0;
  return child > 0 && waitpid(child, &status, 0) == child && status == 0;
}

class ForkedChild : public testing::Test {
 protected:
  void SetUp() override { ASSERT_TRUE(uses_every_thread(*devices)); }
  void TearDown() override { EXPECT_TRUE(uses_every_thread(*devices)); }

  bool close() {
    devices.reset();
    return true;
  }

  std::optional<DeviceSet> devices = DeviceSet::parse("cpu,cpu", 4);
};

TEST_F(ForkedChild, UsesItsParentsDeviceSet) {
  EXPECT_TRUE(holds_in_a_child([&] { return uses_every_thread(*devices) && close(); }));
}

TEST_F(ForkedChild, ClosesItsParentsDeviceSetUnused) {
  EXPECT_TRUE(holds_in_a_child([&] { return close(); }));
}

TEST_F(ForkedChild, HandsTheSetOnToItsOwnChild) {
  EXPECT_TRUE(holds_in_a_child([&] {
    return uses_every_thread(*devices) &&
           holds_in_a_child([&] { return uses_every_thread(*devices); });
  }));
}

}  // namespace
}  // namespace shardboost
