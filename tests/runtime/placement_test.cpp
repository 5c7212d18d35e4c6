#include "runtime/cluster/placement.hpp"

#include <gtest/gtest.h>

#include <string>
#include <vector>

#include "runtime/device_list.hpp"
#include "support/simulated_stream.hpp"

namespace shardboost::detail {
namespace {

/// The share of each process of a node, all of which name `text`.
std::string shares(const std::string& text, const std::vector<std::string>& gpus) {
  std::string result;
  for (int rank = 0; rank < std::ssize(gpus); ++rank) {
    const std::vector<Device> named = parse_devices(text, test::SimulatedPlatform());
    for (const Device device : share_of_devices(named, gpus, rank)) result += device.name() + ' ';
    result += '|';
  }
  return result;
}

TEST(Placement, NumbersNodesWhoseRanksWereDealtRoundRobin) {
  std::vector<Process> processes(5);
  number_nodes(processes, {"n.b", "n.a", "n.b", "n.a", "n.b"});
  for (int rank = 0; rank < 5; ++rank) {
    EXPECT_EQ(processes[rank].node, rank % 2);
    EXPECT_EQ(processes[rank].local_rank, rank / 2);
  }
}

TEST(Placement, DividesAnyListOfGpus) {
  EXPECT_EQ(shares("cuda:6,cuda:1,cuda:4", {"a"}), "cuda:6 cuda:1 cuda:4 |");
  EXPECT_EQ(shares("cuda:6,cuda:1,cuda:4", {"a", "a"}), "cuda:6 cuda:1 |cuda:4 |");
  EXPECT_EQ(shares("cuda:6,cpu,cuda:4", {"a", "a"}), "cuda:6 cpu |cpu cuda:4 |");
  EXPECT_EQ(shares("cpu,cpu", {"", ""}), "cpu cpu |cpu cpu |");
}

TEST(Placement, SharesGpusThatAreTooFew) {
  EXPECT_EQ(shares("cuda:6,cuda:1", {"a", "a", "a", "a"}), "cuda:6 |cuda:6 |cuda:1 |cuda:1 |");
}

TEST(Placement, LeavesAProcessTheGpusThatOnlyItSees) {
  EXPECT_EQ(shares("cuda:0,cuda:1", {"a", "b", "a"}), "cuda:0 |cuda:0 cuda:1 |cuda:1 |");
}

TEST(Placement, DividesCoresAmongThoseThatMayUseThem) {
  const std::vector<int> six = {0, 1, 2, 3, 4, 5};
  EXPECT_EQ(share_of_cores({six, six, six}, 1, std::nullopt), 2);
  EXPECT_EQ(share_of_cores({six, {6, 7}, six}, 1, std::nullopt), 2);
  EXPECT_EQ(share_of_cores({six, {6, 7}, six}, 2, std::nullopt), 3);
  EXPECT_EQ(share_of_cores({six, six}, 0, 4), 2);
  EXPECT_EQ(share_of_cores({{0}, {0}}, 0, std::nullopt), 1);
}

}  // namespace
}  // namespace shardboost::detail
