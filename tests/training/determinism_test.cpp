#include <gtest/gtest.h>

#include <cstdint>
#include <map>
#include <stdexcept>
#include <string>
#include <vector>

#include "data/random.hpp"
#include "shardboost/training.hpp"
#include "support/column_fixture.hpp"
#include "training/engine.hpp"

namespace shardboost {
namespace {

/// FNV-1a.
std::uint64_t hash_of(const std::string& text) {
  std::uint64_t hash = 0xcbf29ce484222325;
  for (const char byte : text) hash = (hash ^ static_cast<std::uint8_t>(byte)) * 0x100000001b3;
  return hash;
}

double uniform(int column, Index row) {
  return random::bits(random::mix(column + 1), static_cast<std::uint32_t>(row)) * 0x1p-32;
}

/// The hashes were taken from models trained on one CPU thread. Any device, thread count and
/// instruction set must give the same files; a change to the algorithm must renew them on a CPU.
class Determinism : public ColumnFixture, public testing::WithParamInterface<Resources> {
 protected:
  /// Numbers of several kinds, a quarter of them with gaps, and optionally categories.
  LabelledTable make_table(Index rows, int numbers, bool with_categories, int classes) {
    std::vector<Column> columns;
    columns.reserve(numbers);
    for (int k = 0; k < numbers; ++k) {
      columns.push_back(generated("x" + std::to_string(k), rows, [k](Index row) {
        if (k % 4 == 1 && uniform(100 + k, row) < 0.3) return nan;
        return k % 3 == 2 ? static_cast<int>(uniform(k, row) * (k + 1)) : uniform(k, row);
      }));
    }
    if (with_categories) {
      for (const int levels : {3, 40, 700}) columns.push_back(categories(rows, levels));
    }
    const Column target = generated("y", rows, [classes](Index row) {
      const double level = uniform(700, row) * 700;
      const double signal = uniform(0, row) * uniform(1, row) + uniform(2, row) +
                            static_cast<int>(level) % 3 * 0.2 + uniform(40, row) + uniform(-5, row);
      return classes == 0 ? signal * signal * 1000 : static_cast<int>(signal * 2) % classes;
    });
    return {.features = table(columns), .target = target};
  }

  Column categories(Index rows, int levels) {
    std::vector<std::int32_t> codes(rows);
    for (Index row = 0; row < rows; ++row) {
      codes[row] = row % 17 == 0 ? -1 : static_cast<std::int32_t>(uniform(levels, row) * levels);
    }
    std::vector<std::string> names(levels);
    for (int level = 0; level < levels; ++level) names[level] = std::to_string(level) + "th";
    return coded(std::to_string(levels) + " levels", codes, names);
  }

  static std::uint64_t trained_hash(const LabelledTable& data, const Parameters& parameters) {
    const Model model = train(data, parameters, {.resources = GetParam()}).model;
    EXPECT_EQ(model.predict(data.features, {.resources = GetParam()}).values,
              model.predict(data.features, {.resources = {"cpu", 1}}).values);
    return hash_of(model.to_json());
  }
};

TEST_P(Determinism, SquaredErrorWithWeightsAndSampling) {
  LabelledTable data = make_table(20'011, 37, true, 0);
  data.weight = generated("w", 20'011, [](Index row) { return row % 7 * uniform(-9, row); });
  EXPECT_EQ(trained_hash(data, {.rounds = 6,
                                .subsample = 0.7,
                                .colsample_bytree = 0.9,
                                .colsample_bylevel = 0.8,
                                .colsample_bynode = 0.7,
                                .seed = 5}),
            0x7e5805433d4ef0dbU);
}

TEST_P(Determinism, LogisticOnManyRows) {
  EXPECT_EQ(trained_hash(make_table(150'000, 13, false, 2), {.rounds = 4, .max_depth = 8}),
            0x45eff9d8253f8c88U);
}

TEST_P(Determinism, SoftmaxOnManyColumns) {
  EXPECT_EQ(trained_hash(make_table(3000, 90, true, 4),
                         {.objective = Objective::softmax, .rounds = 4, .max_depth = 5}),
            0xbb88b49d2e4f7dbdU);
}

// So many that a GPU takes its kernels for large levels.
TEST_P(Determinism, LargeLevels) {
  EXPECT_EQ(
      trained_hash(
          make_table(2500, 330, true, 4),
          {.objective = Objective::softmax, .rounds = 1, .max_depth = 8, .colsample_bynode = 0.9}),
      0xbce4e98d58f272e4U);
}

TEST_P(Determinism, TwoByteBins) {
  EXPECT_EQ(
      trained_hash(make_table(9000, 5, true, 2), {.rounds = 4, .max_depth = 6, .max_bin = 4096}),
      0x18c9c5ad2903fc2aU);
}

TEST_P(Determinism, LeafWiseUnderEveryConstraint) {
  EXPECT_EQ(trained_hash(make_table(8000, 20, true, 2),
                         {.rounds = 4,
                          .grow_policy = GrowPolicy::lossguide,
                          .max_depth = 0,
                          .max_leaves = 70,
                          .reg_alpha = 0.5,
                          .min_child_samples = 9,
                          .max_delta_step = 1.5,
                          .monotone_constraints = {{0, 1}, {1, -1}},
                          .interaction_constraints = {{0, 1, 2, 21}, {2, 3, 22}}}),
            0x1a932ced15438464U);
}

// So many that a GPU takes its kernels for large levels.
TEST_P(Determinism, LargeLevelsThatAreSymmetricOrCounted) {
  const LabelledTable data = make_table(2500, 330, true, 4);
  Parameters parameters{
      .rounds = 1, .grow_policy = GrowPolicy::symmetric, .max_depth = 8, .reg_alpha = 0.1};
  EXPECT_EQ(trained_hash(data, parameters), 0xa41ab29e4af6c4c4U);
  parameters.grow_policy = GrowPolicy::depthwise;
  parameters.min_child_samples = 3;
  EXPECT_EQ(trained_hash(data, parameters), 0x722c5d4874daf233U);
}

TEST_P(Determinism, DeepTrees) {
  EXPECT_EQ(trained_hash(make_table(6000, 20, true, 0),
                         {.rounds = 2, .max_depth = 24, .reg_lambda = 0.01}),
            0x9b2b2146a999f266U);
}

TEST_P(Determinism, FewerRowsThanShards) {
  EXPECT_EQ(trained_hash(make_table(2, 3, false, 0),
                         {.objective = Objective::squared_error, .rounds = 3}),
            0xa54a379e96501c19U);
}

TEST_P(Determinism, CrossValidationWithEarlyStopping) {
  const CvResult result = cross_validate(
      make_table(4000, 18, true, 3),
      {.objective = Objective::softmax, .early_stopping_rounds = 2, .learning_rate = 0.6},
      {.folds = {.count = 3}, .resources = GetParam()});
  std::string text = result.model.value_or(Model{}).to_json();
  for (const Model& model : result.fold_models) text += model.to_json();
  for (const auto* numbers : {&result.oof.values, &result.curve, &result.fold_scores}) {
    text.append(reinterpret_cast<const char*>(numbers->data()), numbers->size() * sizeof(double));
  }
  EXPECT_EQ(hash_of(text), 0xf2e1cea4f0965628U);
}

TEST_P(Determinism, AnyRoomForHistograms) {
  const LabelledTable data = make_table(3000, 20, true, 3);
  const Parameters parameters{.objective = Objective::softmax, .rounds = 2, .max_depth = 10};
  const Model expected = train(data, parameters, {.resources = {"cpu", 1}}).model;
  Problem problem = Problem::for_training(data, parameters, {.resources = GetParam()});
  for (const Index bytes : {0, 200'000, 1'000'000, 20'000'000}) {
    problem.histogram_bytes = bytes;
    Engine engine(problem, problem.choose_devices(1), {});
    const Outcome outcome = engine.grow(Progress::Stage::train, problem.parameters, {2});
    EXPECT_TRUE(outcome.models.at(0) == expected) << bytes;
  }
}

TEST_P(Determinism, AnExceptionAtAnyStepEndsTheRun) {
  const LabelledTable data = make_table(500, 5, true, 2);
  for (int last_step = 0; last_step < 16; ++last_step) {
    int steps = 0;
    const Observer observer{.on_step = [&] {
      if (steps++ == last_step) throw std::range_error("interrupted");
    }};
    EXPECT_THROW(train(data, {.rounds = 1}, {.resources = GetParam(), .observer = observer}),
                 std::range_error);
  }
}

TEST_P(Determinism, TimingPhasesChangesNothing) {
  const LabelledTable data = make_table(2000, 5, true, 2);
  const Parameters parameters{.rounds = 70};
  std::map<std::string, double> seconds;
  const Observer observer{.on_phase = [&](std::string_view phase, double time) {
    EXPECT_TRUE(seconds.emplace(phase, time).second) << phase << " was reported twice";
  }};
  EXPECT_TRUE(train(data, parameters, {.resources = GetParam(), .observer = observer}).model ==
              train(data, parameters, {.resources = GetParam()}).model);
  for (const char* phase :
       {"binning and upload", "set-up", "gradients", "histograms", "split search", "routing"}) {
    EXPECT_TRUE(seconds.contains(phase)) << phase;
  }
}

INSTANTIATE_TEST_SUITE_P(Cpu, Determinism,
                         testing::Values(Resources{"cpu", 1}, Resources{"cpu", 2},
                                         Resources{"cpu", 5}, Resources{"cpu,cpu,cpu", 3}));
INSTANTIATE_TEST_SUITE_P(Gpu, Determinism,
                         testing::Values(Resources{"cuda:0"}, Resources{"cuda:0,cuda:0"},
                                         Resources{"cpu,cuda:0"}));

}  // namespace
}  // namespace shardboost
