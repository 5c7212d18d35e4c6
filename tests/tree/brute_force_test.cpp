#include "support/brute_force.hpp"

#include <algorithm>
#include <cmath>
#include <vector>

#include "support/training_fixture.hpp"

namespace shardboost::test {
namespace {

class AgainstBruteForce : public TrainingFixture {
 protected:
  static constexpr Index rows = 300;

  static int checked_splits(const LabelledTable& data, const Parameters& parameters) {
    return BruteForce(data, parameters, fit(data, parameters)).check();
  }

  /// Under each objective. Returns the fewest splits.
  int check(Parameters parameters, const std::optional<Column>& weight = {}) {
    std::vector<int> splits;
    for (const Objective objective : objectives) {
      SCOPED_TRACE(name(objective));
      LabelledTable data = noisy_table(rows, objective);
      data.weight = weight;
      parameters.objective = objective;
      splits.push_back(checked_splits(data, parameters));
    }
    return std::ranges::min(splits);
  }
};

TEST_P(AgainstBruteForce, Stumps) {
  EXPECT_EQ(check({.rounds = 6, .learning_rate = 1, .max_depth = 1}), 6);
}

TEST_P(AgainstBruteForce, PlainValues) { EXPECT_GT(check({.rounds = 3, .max_depth = 6}), 40); }

TEST_P(AgainstBruteForce, NoRegularisation) {
  EXPECT_GT(check({.rounds = 2, .max_depth = 11, .reg_lambda = 0, .min_child_weight = 0}), 80);
}

TEST_P(AgainstBruteForce, LambdaOfNegativeZero) {
  EXPECT_EQ(check({.rounds = 1, .max_depth = 2, .reg_lambda = -0.0}), 3);
}

TEST_P(AgainstBruteForce, LargeLambda) {
  EXPECT_GT(check({.rounds = 3, .learning_rate = 0.5, .max_depth = 3, .reg_lambda = 40}), 6);
}

TEST_P(AgainstBruteForce, MinChildWeight) {
  EXPECT_GT(check({.rounds = 3, .learning_rate = 0.5, .min_child_weight = 12}), 6);
}

TEST_P(AgainstBruteForce, GammaIsInTheTargetsUnits) {
  EXPECT_GT(check({.rounds = 3, .learning_rate = 0.5, .max_depth = 4, .gamma = 2.5}), 3);
  const LabelledTable data = noisy_table(rows, Objective::squared_error);
  Parameters parameters{.objective = Objective::squared_error, .rounds = 2, .max_depth = 6};
  const int unpruned = checked_splits(data, parameters);
  parameters.gamma = 300;
  EXPECT_LT(checked_splits(data, parameters), unpruned / 2);
}

TEST_P(AgainstBruteForce, Alpha) {
  EXPECT_GT(check({.rounds = 3, .learning_rate = 0.5, .max_depth = 4, .reg_alpha = 1.5}), 10);
}

TEST_P(AgainstBruteForce, MaxDeltaStep) {
  EXPECT_GT(check({.rounds = 3, .learning_rate = 0.5, .max_depth = 4, .max_delta_step = 0.7}), 6);
}

TEST_P(AgainstBruteForce, MinChildSamplesCountsRowsWhateverTheyWeigh) {
  const Column weight = generated("w", rows, [](Index row) { return row % 4 * (row % 4); });
  EXPECT_GT(check({.rounds = 3, .learning_rate = 0.5, .min_child_samples = 17}, weight), 10);
}

TEST_P(AgainstBruteForce, MonotoneConstraints) {
  EXPECT_GT(check({.rounds = 3,
                   .learning_rate = 0.5,
                   .max_depth = 4,
                   .monotone_constraints = {{0, -1}, {2, 1}}}),
            10);
}

TEST_P(AgainstBruteForce, InteractionConstraints) {
  EXPECT_GT(
      check(
          {.rounds = 5, .learning_rate = 0.8, .max_depth = 3, .interaction_constraints = {{1, 2}}}),
      10);
  EXPECT_GT(check({.rounds = 3, .max_depth = 4, .interaction_constraints = {{0, 2}, {1, 2}}}), 10);
}

TEST_P(AgainstBruteForce, SymmetricTrees) {
  Parameters parameters{.rounds = 3, .learning_rate = 0.5, .grow_policy = GrowPolicy::symmetric};
  EXPECT_GT(check(parameters), 90);
  parameters.max_depth = 4;
  parameters.reg_alpha = 0.1;
  parameters.gamma = 0.3;
  parameters.monotone_constraints = {{0, 1}};
  parameters.interaction_constraints = {{0, 1}};
  EXPECT_GT(check(parameters), 10);
}

TEST_P(AgainstBruteForce, Weights) {
  const auto sizes = uniforms(rows, 9);
  const Column weight =
      generated("w", rows, [&](Index row) { return row % 6 == 0 ? 0 : 50 * sizes[row]; });
  EXPECT_GT(check({.rounds = 3, .learning_rate = 0.5, .max_depth = 4}, weight), 20);
}

TEST_P(AgainstBruteForce, ManyColumnsAndAWideOne) {
  LabelledTable data = noisy_table(rows, Objective::squared_error);
  for (int k = 0; k < 70; ++k) {
    data.features.columns.push_back(doubles(std::to_string(k), draws(rows, 2 + k % 3, 20 + k)));
  }
  data.features.columns.push_back(doubles("wide", uniforms(rows, 10)));
  Parameters parameters{
      .objective = Objective::squared_error, .rounds = 1, .max_depth = 5, .max_bin = 512};
  EXPECT_GT(checked_splits(data, parameters), 15);

  data.target = generated("y", rows, [&](Index row) {
    return std::sin(9 * number_at(data.features.columns.back(), row));
  });
  parameters.max_depth = 3;
  parameters.grow_policy = GrowPolicy::symmetric;
  EXPECT_EQ(checked_splits(data, parameters), 7);
  parameters.grow_policy = GrowPolicy::depthwise;
  parameters.min_child_samples = 50;
  parameters.monotone_constraints = {{73, -1}};
  EXPECT_GT(checked_splits(data, parameters), 2);
}

// The engine's search is meant to be exact only for up to four categories that are all common.
TEST_P(AgainstBruteForce, EverySubsetOfFewCategories) {
  constexpr double effects[] = {3, -4, 8, 0};
  const auto kinds = with_gaps(draws(rows, 4, 1), 2);
  const auto noise = uniforms(rows, 3);
  for (const double missing_effect : {-9.0, 1.0, 6.0}) {
    const Column target = generated("y", rows, [&](Index row) {
      return noise[row] +
             (std::isnan(kinds[row]) ? missing_effect : effects[static_cast<int>(kinds[row])]);
    });
    const LabelledTable data{table({categorical("kind", kinds, 4)}), target};
    Parameters parameters{.objective = Objective::squared_error, .rounds = 3, .max_depth = 3};
    EXPECT_GE(checked_splits(data, parameters), 9);
    parameters.max_depth = 1;
    parameters.grow_policy = GrowPolicy::symmetric;
    EXPECT_EQ(checked_splits(data, parameters), 3);
  }
}

SB_TEST_ON_EACH_DEVICE_SET(AgainstBruteForce);

}  // namespace
}  // namespace shardboost::test
