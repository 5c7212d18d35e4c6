#include <gmock/gmock.h>

#include <string>
#include <vector>

#include "support/refusal.hpp"
#include "support/simulated_stream.hpp"
#include "support/training_fixture.hpp"
#include "training/cross_validate.hpp"
#include "training/search/search.hpp"

namespace shardboost::test {
namespace {

using testing::Contains;
using testing::HasSubstr;

class ShardPlacement : public TrainingFixture {
 protected:
  CvResult placed() {
    Engine engine(problem, devices, observer);
    return cross_validate(problem, engine, problem.parameters, true);
  }

  SimulatedStream& stream(int shard) { return SimulatedStream::of(devices, shard); }

  void report_free_memory(const std::vector<std::size_t>& kilobytes) {
    for (int shard = 0; shard < 3; ++shard)
      stream(shard).report_free_memory(kilobytes[shard] * 1000);
  }

  // A device needs about 110 kB for the table, and 50 kB for each fold.
  LabelledTable data = noisy_table(3000, Objective::squared_error);
  Parameters parameters{
      .rounds = 30, .early_stopping_rounds = 2, .learning_rate = 0.7, .max_depth = 6};
  CvOptions options{.folds = {.count = 7}, .resources = {"cpu", 1}};
  Problem problem = Problem::for_folds(data, parameters, options);
  DeviceSet devices = simulated("cuda:4,cuda:1,cuda:6");
  std::vector<std::string> notes;
  Observer observer{.on_note = [this](const std::string& text) { notes.push_back(text); }};
};

TEST_F(ShardPlacement, FoldsTakeTheLeastUsedDevices) {
  expect_same(placed(), cross_validate(data, parameters, options));
  EXPECT_THAT(notes,
              Contains("cuda:4 has folds 0, 3, 6; cuda:1 has folds 1, 4; cuda:6 has folds 2, 5"));
  EXPECT_THAT(notes, Contains("cuda:4 has the model of all rows"));
}

TEST_F(ShardPlacement, ADeviceGetsOnlyWhatItHasRoomFor) {
  report_free_memory({10, 180, 1000});
  expect_same(placed(), cross_validate(data, parameters, options));
  EXPECT_THAT(notes, Contains("cuda:1 has fold 0; cuda:6 has folds 1 to 6"));
  EXPECT_LT(stream(0).traffic().to_device, 3000) << "not even a byte a row";
}

TEST_F(ShardPlacement, RowsAreDividedIfTheFoldsFindNoRoomWhole) {
  report_free_memory({180, 180, 180});
  expect_same(placed(), cross_validate(data, parameters, options));
  EXPECT_THAT(notes, Contains("cuda:4,cuda:1,cuda:6 divide the rows for folds 0 to 6"));
}

TEST_F(ShardPlacement, WhatCannotFitIsRefusedBeforeAnyWork) {
  report_free_memory({180, 100, 180});
  EXPECT_THAT(refusal<DeviceError>([&] { placed(); }),
              HasSubstr("MiB on cuda:1, which has 0.1 MiB free"));
  EXPECT_EQ(stream(0).uploads(), 0);
}

TEST_F(ShardPlacement, ASymmetricTreeNeedsRoomForItsLastLevel) {
  report_free_memory({5000, 5000, 5000});
  problem.parameters.grow_policy = GrowPolicy::symmetric;
  problem.parameters.max_depth = 13;
  EXPECT_THAT(refusal<DeviceError>([&] { placed(); }), HasSubstr("lower max_depth"));
}

TEST_F(ShardPlacement, AFoldThatFailsEndsTheOthersAndLeavesTheDevicesUsable) {
  stream(1).run_out_of_memory();
  Engine engine(problem, devices, observer);
  const auto run = [&] { return cross_validate(problem, engine, problem.parameters, true); };
  EXPECT_THAT(refusal<DeviceError>(run), HasSubstr("cuda:1"));
  stream(1).run_out_of_memory(false);
  expect_same(run(), cross_validate(data, parameters, options));
  // Its leases came back, or the first device would not be the least used.
  EXPECT_EQ(notes.at(1), notes.at(2));
}

TEST_F(ShardPlacement, FiveFoldsTakeAtMost32BytesARowFoldAndOutputMoreThanAFit) {
  constexpr std::size_t rows = 20'000;
  for (const Objective objective : objectives) {
    LabelledTable weighted = noisy_table(rows, objective);
    weighted.weight = doubles("w", uniforms(rows, 9));
    Problem folded = Problem::for_folds(weighted, {.objective = objective, .max_depth = 2}, {});
    const auto peak_bytes = [&](Progress::Stage stage) {
      const DeviceSet gpu = simulated("cuda:1");
      Engine(folded, gpu, {}).grow(stage, folded.parameters, {.max_rounds = 2, .patience = 1});
      return SimulatedStream::of(gpu, 0).peak_bytes();
    };
    EXPECT_LE(peak_bytes(Progress::Stage::folds),
              peak_bytes(Progress::Stage::train) + 32 * rows * 5 * folded.outputs());
  }
}

TEST_F(ShardPlacement, ASearchIsTheSameHoweverManyTrialsFitAtOnce) {
  const TuneOptions budget{
      .cv = options, .trials = 11, .space = {{"learning_rate", 0.5, 1}, {"max_depth", 1, 4}}};
  const TuneResult expected = tune(data, parameters, budget);
  for (const std::size_t kilobytes : {450, 100'000}) {
    report_free_memory({kilobytes, kilobytes, kilobytes});
    Engine engine(problem, devices, observer);
    const TuneResult result = search(problem, engine, budget);
    expect_same(result, expected);
    for (int trial = 0; trial < 11; ++trial) {
      EXPECT_EQ(result.trials.at(trial).curve, expected.trials[trial].curve) << kilobytes;
    }
  }
  EXPECT_THAT(notes, Contains(HasSubstr("cuda:4 has 19 fits from trials 1 to 8 and folds 0 to 6")));
}

}  // namespace
}  // namespace shardboost::test
