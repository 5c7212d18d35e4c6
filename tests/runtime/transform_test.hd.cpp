#include "shardboost/runtime/transform.hpp"

#include <gmock/gmock.h>

#include <atomic>
#include <cstdint>
#include <stdexcept>
#include <utility>
#include <vector>

#include "shardboost/runtime/reduce.hpp"
#include "support/on_devices.hpp"
#include "support/refusal.hpp"
#include "support/sequence.hpp"
#include "support/simulated_stream.hpp"

namespace shardboost {
namespace {

using test::sequence;
using test::SimulatedStream;
using test::to_vector;
using testing::HasSubstr;
using ShardTransforms = test::OnDevices;

SB_HOST_DEVICE int arg_max(Span<const float> values) {
  int best = 0;
  for (int index = 1; index < values.size(); ++index) {
    if (values[index] > values[best]) best = index;
  }
  return best;
}

// nvcc refuses host-device lambdas in private members, such as the body of a test.
std::vector<int> find_winners(const DeviceSet& devices, const std::vector<float>& host_scores,
                              Index classes) {
  const Index rows = std::ssize(host_scores) / classes;
  const ShardedVector<float> scores(host_scores, Distribution::granular(devices, classes));
  ShardedVector<int> winners(rows, Distribution::block(devices));
  transform(
      rows,
      [=] SB_HOST_DEVICE(Index row, Span<const float> in, Span<int> out) {
        out[row] = arg_max(in.subspan(row * classes, classes));
      },
      scores, overwrite(winners));
  return std::move(winners).take_host();
}

/// Takes a lambda with a twin through each kind of launch.
void expect_twin_lambdas_to_work(const DeviceSet& devices, int factor) {
  const ShardedVector<int> in(sequence<int>(1000), Distribution::block(devices));
  ShardedVector<int> out(1000, Distribution::block(devices));
  transform_elements(out, SB_LAMBDA((int value) { return factor * value; }), in);
  const auto add_row = SB_LAMBDA((Row row, Span<int> values) {
    values[row] += static_cast<int>(row.global());
    return RowStatus::ok();
  });
  transform(1000, add_row, out);
  const auto larger = SB_LAMBDA((int a, int b) { return a < b ? b : a; });
  const auto element = SB_LAMBDA((Index row, Span<int> values) { return values[row]; });
  EXPECT_EQ(transform_reduce(1000, element, 0, larger, out), (factor + 1) * 999);
}

struct Accumulate {
  SB_HOST_DEVICE void operator()(Index row, Span<const int> terms, Span<int> sums) const {
    sums[row] += terms[row];
  }
};

void expect_accumulation(const DeviceSet& devices) {
  const ShardedVector<int> ones(std::vector<int>(100, 1), Distribution::block(devices));
  ShardedVector<int> sums(sequence<int>(100), Distribution::block(devices));
  for (int pass = 0; pass < 3; ++pass) transform(100, Accumulate{}, ones, sums);
  EXPECT_EQ(to_vector(sums.host()), sequence(100, 3));
  EXPECT_EQ(to_vector(ones.host()), std::vector<int>(100, 1));
}

TEST_P(ShardTransforms, RunALambdaOnGroupsOfElements) {
  constexpr Index classes = 7;
  for (const Index rows : {0, 1, 2, 50'001}) {
    std::vector<float> scores(rows * classes);
    std::vector<int> winners(rows);
    for (Index row = 0; row < rows; ++row) {
      winners[row] = static_cast<int>((row * row + 3) % classes);
      scores[row * classes + winners[row]] = 1;
    }
    EXPECT_TRUE(find_winners(devices, scores, classes) == winners) << rows;
  }
}

TEST_P(ShardTransforms, RunTwinLambdas) { expect_twin_lambdas_to_work(devices, 3); }

TEST_P(ShardTransforms, UpdateAVectorInPlace) { expect_accumulation(devices); }

struct NumberRows {
  SB_HOST_DEVICE void operator()(Row row, Span<Index> global, Span<int> local) const {
    global[row] = row.global();
    local[row] = static_cast<int>(row);
  }
};

TEST_P(ShardTransforms, GiveTheLocalAndTheGlobalIndex) {
  constexpr Index rows = 2'500'003;  // Enough for a GPU's threads to take several each.
  const auto block = Distribution::block(devices);
  ShardedVector<Index> global(rows, block);
  ShardedVector<int> local(rows, block);
  transform(rows, NumberRows{}, overwrite(global), overwrite(local));
  EXPECT_TRUE(to_vector(global.host()) == sequence<Index>(rows));
  for (const ShardId shard : devices.shards()) {
    EXPECT_TRUE(to_vector(local.host(shard)) == sequence<int>(local.range(shard).size()));
  }
}

struct Blend {
  SB_HOST_DEVICE double operator()(double a, int b, std::uint8_t c) const { return a + b * c; }
};

TEST_P(ShardTransforms, MapElementsOfMixedTypesAndOnlyReadTheInputs) {
  const auto tens = Distribution::granular(devices, 10);
  ShardedVector<double> out(sequence(8990, 0.5), tens);
  ShardedVector<int> ones(std::vector<int>(8990, 1), tens);
  transform_elements(out, Blend{}, out, ones, ShardedVector<std::uint8_t>(8990, tens, 3));
  EXPECT_TRUE(to_vector(out.host()) == sequence(8990, 3.5));
  EXPECT_EQ(ones.host()[8989], 1);
  EXPECT_EQ(ones.traffic().to_host, 0);
}

struct RejectFrom {
  Index first_bad;

  SB_HOST_DEVICE RowStatus operator()(Row row) const {
    if (row.global() < first_bad) return RowStatus::ok();
    return RowStatus::reject(static_cast<std::uint8_t>(row.global() % 256));
  }
};

TEST_P(ShardTransforms, ReportTheFirstRejectedRowAndCarryOn) {
  const auto block = Distribution::block(devices);
  for (const Index bad : {0, 255, 60'001, 99'999}) {
    try {
      transform({block, 100'000}, RejectFrom{bad});
      ADD_FAILURE() << "accepted";
    } catch (const KernelError& error) {
      EXPECT_EQ(error.row, bad);
      EXPECT_EQ(error.code, bad % 256);
    }
  }
  EXPECT_NO_THROW(transform({block, 100'000}, RejectFrom{100'000}));
  expect_accumulation(devices);
}

TEST_P(ShardTransforms, ReshardWhenAsked) {
  const auto elsewhere = Distribution::weighted(DeviceSet::parse("cpu,cpu"), {1, 3});
  const ShardedVector<int> terms(sequence<int>(100), elsewhere);
  ShardedVector<int> sums(100, elsewhere, 5);
  transform({Distribution::block(devices), 100}, Accumulate{}, resharded(terms), resharded(sums));
  EXPECT_EQ(to_vector(sums.host()), sequence(100, 5));
  EXPECT_EQ(sums.devices(), devices);
  EXPECT_EQ(terms.devices(), elsewhere.devices());
}

SB_TEST_ON_EACH_DEVICE_SET(ShardTransforms);

TEST(ShardTransform, LeavesVectorsOnTheirDevicesBetweenCalls) {
  const DeviceSet devices = SimulatedStream::devices(3);
  expect_accumulation(devices);
  for (int shard = 0; shard < devices.size(); ++shard) {
    EXPECT_EQ(SimulatedStream::of(devices, shard).uploads(), 2);
    EXPECT_EQ(SimulatedStream::of(devices, shard).downloads(), 1);
  }
}

TEST(ShardTransform, RefusesDistributionsThatDisagree) {
  const DeviceSet devices = DeviceSet::parse("cpu,cpu");
  const ShardedVector<int> terms(6, Distribution::block(devices));
  ShardedVector<int> sums(6, Distribution::block(devices));
  ShardedVector<int> elsewhere(6, Distribution::block(DeviceSet::parse("cpu,cpu")));
  ShardedVector<int> in_pairs(6, Distribution::granular(devices, 2));
  EXPECT_THROW(transform(5, Accumulate{}, terms, sums), InputError);
  EXPECT_THROW(transform(6, Accumulate{}, terms, elsewhere), InputError);
  EXPECT_THROW(transform(6, Accumulate{}, terms, in_pairs), InputError);
  EXPECT_THROW(transform(6, RejectFrom{6}), InputError);
}

TEST(ShardTransform, ShowsBothLayoutsAndChangesNothing) {
  const DeviceSet devices = test::simulated("cuda:1,cuda:4");
  const ShardedVector<int> terms(6, Distribution::block(devices));
  ShardedVector<int> sums(sequence<int>(6), Distribution::explicit_rows(devices, {2, 4}));
  EXPECT_THAT(
      refusal([&] { transform(6, Accumulate{}, terms, overwrite(sums)); }),
      HasSubstr("vector 2 has its rows on cuda:1 [0, 2), cuda:4 [2, 6), but they are needed "
                "on cuda:1 [0, 3), cuda:4 [3, 6);"));
  EXPECT_EQ(to_vector(sums.host()), sequence<int>(6));
}

TEST(ShardTransform, ChangesNothingIfOneDeviceIsOutOfMemory) {
  const DeviceSet devices = test::simulated("cuda:1,cuda:4");
  const ShardedVector<int> ones(6, Distribution::block(devices), 1);
  ShardedVector<int> sums(sequence<int>(6), Distribution::block(devices));
  ones.reserve(ShardId(1));
  SimulatedStream::of(devices, 1).run_out_of_memory();
  EXPECT_THROW(transform(6, Accumulate{}, ones, sums), DeviceError);
  EXPECT_THROW(transform(6, Accumulate{}, ones, overwrite(sums)), DeviceError);
  EXPECT_EQ(to_vector(sums.host()), sequence<int>(6));
}

TEST(ShardTransform, TouchesOnlyTheGpusOfItsSet) {
  const test::SimulatedPlatform platform;
  expect_accumulation(DeviceSet::gpus({1}, 0, platform));
  EXPECT_EQ(platform.started, std::vector{1});
}

}  // namespace
}  // namespace shardboost
