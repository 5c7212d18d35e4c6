#include "shardboost/runtime/device_pool.hpp"

#include <gtest/gtest.h>

#include <array>
#include <atomic>
#include <latch>
#include <stdexcept>
#include <string>
#include <thread>

#include "shardboost/runtime/sharded_vector.hpp"
#include "support/on_devices.hpp"
#include "support/refusal.hpp"
#include "support/simulated_stream.hpp"

namespace shardboost {
namespace {

using test::simulated;
using Lease = DevicePool::Lease;
using ThreadsOfADevicePool = test::OnDevices;

TEST(DevicePool, LeasesTheLeastUsedDeviceWithAStreamOfItsOwn) {
  DevicePool pool(simulated("cuda:4,cuda:1,cuda:4"));
  const Lease first = pool.lease();
  EXPECT_EQ(pool.lease().device(), Device::cuda(1));
  const Lease second = pool.lease();
  const Lease third = pool.lease();
  EXPECT_EQ(first.device(), Device::cuda(4));
  EXPECT_EQ(second.device(), Device::cuda(1));
  EXPECT_EQ(third.device(), Device::cuda(4));
  EXPECT_NE(third.devices(), first.devices());
  EXPECT_EQ(pool.lease().device(), Device::cuda(1));
}

TEST(DevicePool, TakesALeaseBackOnAnException) {
  DevicePool pool(simulated("cuda:4,cuda:1"), 1);
  const auto fail = [&] {
    const Lease lease = pool.lease();
    throw std::runtime_error("failed");
  };
  EXPECT_THROW(fail(), std::runtime_error);
  EXPECT_EQ(pool.lease().device(), Device::cuda(4));
}

TEST(DevicePool, TriesOnlyDevicesWithRoomAndLeasesCanBeMoved) {
  DevicePool pool(simulated("cuda:4,cuda:1,cuda:6"), 2);
  const auto not_one = [](Device device) { return device.id != 1; };
  std::vector<Lease> leases;
  std::string ids;
  while (std::optional<Lease> lease = pool.try_lease(not_one)) {
    ids += std::to_string(lease->device().id);
    leases.push_back(std::move(*lease));
  }
  EXPECT_EQ(ids, "4646");
  EXPECT_EQ(leases[1].devices().name(), "cuda:6");
  leases.erase(leases.begin() + 1);
  EXPECT_EQ(pool.try_lease(not_one)->device(), Device::cuda(6));
}

TEST(DevicePool, RefusesACapOfZero) { EXPECT_THROW(DevicePool(DeviceSet::cpu(), 0), InputError); }

TEST(DevicePool, KeepsItsCapAmongManyThreads) {
  DevicePool pool(simulated("cuda:1,cuda:4"), 2);
  std::array<std::atomic<int>, 5> users = {};
  std::vector<std::jthread> threads(12);
  for (std::jthread& thread : threads) {
    thread = std::jthread([&] {
      for (int job = 0; job < 100; ++job) {
        const Lease lease = pool.lease();
        EXPECT_LE(++users[lease.device().id], 2);
        std::this_thread::yield();
        --users[lease.device().id];
      }
    });
  }
}

TEST(DevicePool, RunsAsManyThreadsAsItsCapAllows) {
  DevicePool pool(simulated("cuda:1,cuda:4,cuda:6"), 2);
  std::latch all_started(6);
  std::atomic<int> id_sum = 0;
  pool.run(6, [&](Index /*job*/, const Lease& lease) {
    id_sum += lease.device().id;
    all_started.arrive_and_wait();
  });
  EXPECT_EQ(id_sum, 2 * (1 + 4 + 6));
}

TEST(DevicePool, RethrowsTheLowestJobsExceptionFromAnyThread) {
  DevicePool pool(simulated("cuda:1,cuda:4,cuda:6"), 1);
  std::atomic<int> started = 0;
  const auto fail_from_five = [&](Index job, const Lease& /*lease*/) {
    ++started;
    if (job >= 5) throw InputError(std::to_string(job));
  };
  EXPECT_EQ(refusal([&] { pool.run(1000, fail_from_five); }), "5");
  EXPECT_LE(started, 8);
  EXPECT_EQ(pool.lease().device(), Device::cuda(1));
}

TEST_P(ThreadsOfADevicePool, RunEveryJobOnce) {
  std::vector<Index> results(20);
  DevicePool(devices, 3).run(20, [&](Index job, const Lease& lease) {
    ShardedVector<Index> values(1000, Distribution::block(lease.devices()), job + 1);
    EXPECT_EQ(values.write(ShardId(0)).size(), 1000);
    results[job] += values.host()[999];
  });
  for (Index job = 0; job < 20; ++job) EXPECT_EQ(results[job], job + 1);
}

SB_TEST_ON_EACH_DEVICE_SET(ThreadsOfADevicePool);

}  // namespace
}  // namespace shardboost
