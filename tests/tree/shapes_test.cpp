#include <gmock/gmock.h>

#include <algorithm>
#include <cmath>
#include <map>
#include <queue>
#include <set>
#include <tuple>
#include <vector>

#include "shardboost/tuning.hpp"
#include "support/plain_walk.hpp"
#include "support/refusal.hpp"
#include "support/training_fixture.hpp"

namespace shardboost::test {
namespace {

using testing::HasSubstr;

/// The gain of each split by its path from the root, such as "LR".
std::map<std::string, float> first_splits(const Tree& tree, int budget, bool best_first) {
  std::priority_queue<std::tuple<int, float, int, std::string>> open;
  const auto push = [&](int index, const std::string& path) {
    if (tree.nodes[index].is_leaf()) return;
    open.emplace(best_first ? 0 : -std::ssize(path), tree.nodes[index].gain, -index, path);
  };
  push(0, "");
  std::map<std::string, float> splits;
  while (!open.empty() && std::ssize(splits) < budget) {
    const auto [tier, gain, negated_index, path] = open.top();
    open.pop();
    splits[path] = gain;
    push(tree.nodes[-negated_index].left, path + "L");
    push(tree.nodes[-negated_index].left + 1, path + "R");
  }
  return splits;
}

/// Calls `body` with the features on the path to each leaf.
template <class Body>
void for_each_path(const Tree& tree, const Body& body, int index = 0, std::set<int> path = {}) {
  const TreeNode& node = tree.nodes[index];
  if (node.is_leaf()) return body(path);
  path.insert(node.feature);
  for (const int side : {0, 1}) for_each_path(tree, body, node.left + side, path);
}

class TreeShapes : public TrainingFixture {
 protected:
  static constexpr Index rows = 1500;
  static constexpr GrowPolicy policies[] = {GrowPolicy::depthwise, GrowPolicy::lossguide,
                                            GrowPolicy::symmetric};

  /// Numbers with and without gaps, and few and many categories; all matter.
  LabelledTable mixed_table(Objective objective) {
    const auto x = with_gaps(uniforms(rows, 1), 2);
    const auto z = uniforms(rows, 3);
    const auto few = draws(rows, 12, 4);
    const auto many = draws(rows, 280, 5);
    const auto noise = uniforms(rows, 6);
    const Column target = generated("y", rows, [&](Index row) {
      const double wave = std::isnan(x[row]) ? 1 : x[row] + std::sin(14 * x[row]) * z[row];
      const double value = wave + std::exp(4 * z[row]) / 20 + std::sin(few[row]) +
                           3 * std::sin(many[row]) + noise[row];
      return objective == Objective::squared_error ? value
                                                   : (value > 1 ? 1 : 0) + (value > 3 ? 1 : 0);
    });
    return {.features = table({doubles("x", x), doubles("z", z), categorical("few", few, 12),
                               categorical("many", many, 280)}),
            .target = target};
  }

  static Parameters of_policy(GrowPolicy policy) {
    return {.rounds = 6,
            .learning_rate = 0.5,
            .grow_policy = policy,
            .max_leaves = policy == GrowPolicy::lossguide ? 20 : 0};
  }
};

TEST_P(TreeShapes, ABudgetOfLeavesGivesTheSplitsThatOneAtATimeWould) {
  const LabelledTable data = mixed_table(Objective::softmax);
  Parameters parameters{.rounds = 1, .max_depth = max_tree_depth, .min_child_weight = 0.5};
  const Model full = fit(data, parameters);
  for (const GrowPolicy policy : {GrowPolicy::lossguide, GrowPolicy::depthwise}) {
    for (const int leaves : {2, 3, 9, 31, 60, 1400}) {
      parameters.grow_policy = policy;
      parameters.max_leaves = leaves;
      const Model model = fit(data, parameters);
      for (int tree = 0; tree < 3; ++tree) {
        EXPECT_EQ(first_splits(model.trees[tree], rows, true),
                  first_splits(full.trees[tree], leaves - 1, policy == GrowPolicy::lossguide))
            << leaves;
      }
    }
  }
}

TEST_P(TreeShapes, TrainingAndPredictionAgreeOnEveryRowsLeaves) {
  const LabelledTable data = mixed_table(Objective::squared_error);
  for (const GrowPolicy policy : policies) {
    Parameters parameters = of_policy(policy);
    parameters.subsample = 0.7;
    const TrainResult result =
        train(data, parameters, {.validation = {data}, .resources = resources()});
    const double error =
        distance(predict(result.model, data.features), numbers_of(data.target, rows));
    EXPECT_NEAR(result.curve.back(), error, 1e-5);
    EXPECT_LT(error, 0.7 * result.curve.front());
    EXPECT_EQ(result.model, train(data, parameters, {.resources = {"cpu", 1}}).model);
  }
}

TEST_P(TreeShapes, PredictionsFollowMonotoneConstraints) {
  const LabelledTable data = mixed_table(Objective::squared_error);
  for (const GrowPolicy policy : policies) {
    for (const int direction : {1, -1}) {
      Parameters parameters = of_policy(policy);
      parameters.monotone_constraints = {{"x", direction}};
      const Model model = fit(data, parameters);
      Table swept = data.features;
      std::vector<double> before;
      int changes = 0;
      for (int step = 0; step <= 30; ++step) {
        swept.columns[0] = generated("x", rows, [=](Index) { return step / 30.0; });
        const std::vector<double> now = predict(model, swept);
        for (std::size_t row = 0; row < before.size(); ++row) {
          ASSERT_GE((now[row] - before[row]) * direction, 0);
          changes += now[row] != before[row] ? 1 : 0;
        }
        before = now;
      }
      EXPECT_GT(changes, 0);
    }
  }
}

TEST_P(TreeShapes, FeaturesOfDifferentGroupsOnlyAddUp) {
  const LabelledTable data = mixed_table(Objective::squared_error);
  for (const GrowPolicy policy : policies) {
    Parameters parameters = of_policy(policy);
    parameters.rounds = 12;
    parameters.interaction_constraints = {{"x", "few"}, {"z", "few"}};
    const Model model = fit(data, parameters);
    const auto at = [&](double x, double z) {
      Table moved = data.features;
      moved.columns[0] = generated("x", rows, [=](Index) { return x; });
      moved.columns[1] = generated("z", rows, [=](Index) { return z; });
      return predict(model, moved);
    };
    const std::vector<std::vector<double>> corners{at(0.1, 0.1), at(0.1, 0.9), at(0.8, 0.1),
                                                   at(0.8, 0.9)};
    for (Index row = 0; row < rows; ++row) {
      ASSERT_NEAR(corners[0][row] - corners[1][row], corners[2][row] - corners[3][row], 1e-4);
    }
    EXPECT_GT(distance(corners[0], corners[1]), 0.5);
    for (const Tree& tree : model.trees) {
      for_each_path(tree, [](const std::set<int>& path) {
        EXPECT_TRUE(path.size() == 1 || !path.contains(3));
      });
    }
  }
}

TEST_P(TreeShapes, EveryLeafHasItsRowsAlsoAmongCategories) {
  const LabelledTable data = mixed_table(Objective::squared_error);
  const Model model = fit(data, {.rounds = 4, .max_depth = 12, .min_child_samples = 40});
  // With no weights, a row's hessian is 1.
  EXPECT_EQ(
      model.trees,
      fit(data, {.rounds = 4, .max_depth = 12, .min_child_weight = 40, .min_child_samples = 2})
          .trees);
  for (const Tree& tree : model.trees) {
    EXPECT_GT(tree.nodes.size(), 20U);
    for (const TreeNode& node : tree.nodes) EXPECT_GE(node.cover, 40);
  }
}

TEST_P(TreeShapes, TrialsOfAllShapesShareAWave) {
  const LabelledTable data = mixed_table(Objective::softmax);
  for (const char* third : {"min_child_samples", "grow_policy"}) {
    TuneOptions options{
        .cv = {.folds = {.count = 2}, .refit = false, .resources = resources()},
        .trials = 9,
        .space = {Dimension::parse("max_depth", "1..7"), Dimension::parse("max_leaves", "0,5,20"),
                  Dimension::parse("reg_alpha", "0,1")}};
    options.space.push_back(
        Dimension::parse(third, *third == 'm' ? "1,30" : "depthwise,lossguide,symmetric"));
    for (const Trial& trial : tune(data, {.rounds = 2}, options).trials) {
      EXPECT_EQ(trial.curve,
                cross_validate(data, trial.parameters,
                               {.folds = {.count = 2}, .refit = false, .resources = {"cpu", 1}})
                    .curve);
    }
  }
}

TEST_P(TreeShapes, RefusesWhatCannotHold) {
  const LabelledTable data = mixed_table(Objective::squared_error);
  const auto refused = [&](const Parameters& parameters) {
    return refusal([&] { return fit(data, parameters); });
  };
  EXPECT_THAT(refused({.monotone_constraints = {{"few", 1}}}), HasSubstr("have no order"));
  EXPECT_THAT(refused({.monotone_constraints = {{"x", 1}, {0, -1}}}), HasSubstr("both directions"));
  EXPECT_THAT(refused({.monotone_constraints = {{4, 1}}}), HasSubstr("numbered 0 to 3"));
  EXPECT_THAT(refused({.interaction_constraints = {{"x", "Many"}}}),
              HasSubstr("did you mean \"many\""));
  EXPECT_THAT(refused({.max_leaves = 1}), HasSubstr("2 or more"));
  EXPECT_THAT(refused({.grow_policy = GrowPolicy::symmetric, .max_depth = 17}),
              HasSubstr("from 1 to 16"));
  EXPECT_THAT(refused({.grow_policy = GrowPolicy::symmetric, .min_child_samples = 5}),
              HasSubstr("cannot honour"));
}

SB_TEST_ON_EACH_DEVICE_SET(TreeShapes);

}  // namespace
}  // namespace shardboost::test
