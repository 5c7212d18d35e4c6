#include <gmock/gmock.h>

#include <algorithm>
#include <cmath>
#include <set>
#include <vector>

#include "support/plain_walk.hpp"
#include "support/refusal.hpp"
#include "support/training_fixture.hpp"

namespace shardboost::test {
namespace {

class Values : public TrainingFixture {
 protected:
  static constexpr Index rows = 500;
  /// One tree that gives each row that it can tell apart its own label.
  const Parameters memorise{.objective = Objective::squared_error,
                            .rounds = 1,
                            .learning_rate = 1,
                            .max_depth = 20,
                            .reg_lambda = 0};

  /// The error of the fit to the labels, which follow from the column.
  double memorised_error(const Column& column, const std::vector<double>& labels) {
    const Column target = doubles("y", labels);
    return distance(fitted({table({column}), target}, memorise), labels);
  }

  LabelledTable data = noisy_table(rows, Objective::squared_error);
  std::vector<double> labels = numbers_of(data.target, rows);
};

TEST_P(Values, ScalingAllWeightsChangesNothing) {
  const auto sizes = uniforms(rows, 7);
  const auto fitted_with = [&](double factor) {
    data.weight = generated("w", rows, [&](Index row) { return factor * sizes[row]; });
    return fitted(data, {.rounds = 5, .max_depth = 4});
  };
  const auto plain = fitted_with(1);
  for (const double factor : {1e-300, 1.0 / 250, 7e9, 1e305}) {
    EXPECT_LT(distance(fitted_with(factor), plain), 1e-4) << factor;
  }
}

TEST_P(Values, RowsOfWeightZeroChangeNothing) {
  const auto x = uniforms(rows, 7);
  const auto model_with = [&](double value, double kind, double label) {
    std::vector<double> kinds = draws(rows, 5, 8);
    for (Index row = 0; row < rows; row += 3) kinds[row] = kind;
    const auto replace = [](const std::vector<double>& values, double other) {
      return [&values, other](Index row) { return row % 3 == 0 ? other : values[row]; };
    };
    return fit({table({generated("x", rows, replace(x, value)), categorical("kind", kinds, 6)}),
                generated("y", rows, replace(labels, label)),
                generated("w", rows, [](Index row) { return row % 3; })},
               {.rounds = 4, .max_bin = 16});
  };
  const Model model = model_with(0.5, 0, 1);
  EXPECT_GT(model.trees[0].nodes.size(), 9U);
  EXPECT_EQ(model_with(nan, nan, -1e300), model);
  EXPECT_EQ(model_with(-inf, 5, 1e12), model);
}

TEST_P(Values, AWeightOfNegativeZeroIsZero) {
  const auto model_with = [&](double zero) {
    data.weight = generated("w", rows, [=](Index row) { return row == 3 ? zero : 1; });
    return fit(data, {.rounds = 2});
  };
  EXPECT_EQ(model_with(-0.0), model_with(0));
}

TEST_P(Values, TinyHugeAndOffsetTargetsFitAsWell) {
  const Parameters parameters{.objective = Objective::squared_error, .rounds = 10, .max_depth = 3};
  const auto plain = fitted(data, parameters);
  for (const auto& [factor, offset] :
       {std::pair{1e-300, 0.0}, {1e-12, 0.0}, {3e306, 0.0}, {1.0, 1.7e12}, {1e-6, -1e3}}) {
    data.target = doubles("y", [&, factor = factor, offset = offset] {
      std::vector<double> moved = labels;
      for (double& label : moved) label = label * factor + offset;
      return moved;
    }());
    std::vector<double> restored = fitted(data, parameters);
    for (double& value : restored) value = (value - offset) / factor;
    EXPECT_LT(distance(restored, plain), 1e-3) << factor << " y + " << offset;
  }
}

TEST_P(Values, AConstantTargetIsPredicted) {
  data.target = doubles("y", std::vector(rows, 0.1));
  EXPECT_EQ(fitted(data, memorise), std::vector(rows, 0.1));
}

// On data of this kind XGBoost 3.4 fits the other rows to within 3e-4.
TEST_P(Values, OneLabelABillionTimesTheOthers) {
  std::vector<double> x = draws(rows, 20, 1);
  x.back() = 20;
  for (Index row = 0; row < rows; ++row) labels[row] = std::sin(x[row]);
  labels.back() = 1e9;
  std::vector<double> others = fitted({table({doubles("x", x)}), doubles("y", labels)},
                                      {.rounds = 200, .learning_rate = 0.3});
  others.pop_back();
  EXPECT_LT(distance(others, labels), 0.01);
}

TEST_P(Values, WeightsOverEightDecades) {
  // Each decade has values of its own to learn, which no other row can teach.
  const auto x = draws(rows, 18, 1);
  for (Index row = 0; row < rows; ++row) labels[row] = std::sin(x[row]);
  const Column weight =
      generated("w", rows, [&](Index row) { return std::pow(10, -std::floor(x[row] / 2)); });
  const auto values =
      fitted({table({doubles("x", x)}), doubles("y", labels), weight},
             {.rounds = 100, .learning_rate = 0.3, .reg_lambda = 0, .min_child_weight = 0});
  EXPECT_LT(distance(values, labels), 0.01);
}

TEST_P(Values, VanishingHessiansLeaveProbabilitiesRight) {
  const auto x = draws(rows, 2, 1);
  for (const Objective objective : {Objective::logistic, Objective::softmax}) {
    const Parameters parameters{.objective = objective,
                                .rounds = 60,
                                .learning_rate = 1,
                                .max_depth = 1,
                                .reg_lambda = 0,
                                .min_child_weight = 0};
    EXPECT_LT(distance(fitted({table({doubles("x", x)}), doubles("y", x)}, parameters), x), 1e-6);
  }
}

TEST_P(Values, FeaturesBeyondFloatAreToldApart) {
  const std::vector<double> ordered{-inf,   -1.7e308, -1e300,       -1e-300,      0,
                                    5e-324, 1e-300,   1700000000.0, 1700000001.0, 0x1p53 - 1,
                                    0x1p53, 1e39,     2e39,         1.7e308,      inf};
  const auto ranks = uniforms(std::ssize(ordered), 1);
  EXPECT_LT(memorised_error(doubles("x", ordered), ranks), 1e-6);
  EXPECT_LT(memorised_error(doubles("x", {-inf, inf, nan}), {1, 2, 4}), 1e-6);

  Parameters stump = memorise;
  stump.max_depth = 1;
  for (Index step = 1; step < std::ssize(ordered); ++step) {
    const Column target = generated("y", std::ssize(ordered), [=](Index k) { return k >= step; });
    EXPECT_LT(distance(fitted({table({doubles("x", ordered)}), target}, stump),
                       numbers_of(target, std::ssize(ordered))),
              1e-6);
  }
}

TEST_P(Values, ConstantAndEmptyColumnsAreIgnored) {
  const auto plain = fitted(data, {.rounds = 3});
  const std::vector<double> zeros(rows, 0);
  const std::vector<double> gaps(rows, nan);
  const Table useless = table({doubles("zeros", zeros), doubles("gaps", gaps),
                               categorical("same", zeros, 1), categorical("none", gaps, 0)});
  auto& columns = data.features.columns;
  columns.insert(columns.begin(), useless.columns.begin(), useless.columns.end());
  EXPECT_EQ(fitted(data, {.rounds = 3}), plain);
  for (const Column& column : useless.columns) {
    EXPECT_EQ(fit({table({column}), data.target}, memorise).trees[0].nodes.size(), 1U);
  }
}

TEST_P(Values, EveryCategoryIsLearntOnBothSidesOfAByte) {
  for (const int levels : {2, 255, 256, 257, 4095}) {
    std::vector<double> kinds(8 * levels);
    labels.resize(kinds.size());
    for (std::size_t row = 0; row < kinds.size(); ++row) {
      kinds[row] = static_cast<double>(row % levels);
      labels[row] = row % levels % 3 == 0 ? 1 : 0;
    }
    EXPECT_LT(memorised_error(categorical("kind", kinds, levels), labels), 1e-4) << levels;
  }
}

TEST_P(Values, TheCommonAmongAHundredThousandCategoriesAreLearnt) {
  constexpr int levels = 100'000;
  std::vector<double> kinds(levels + 1000);
  labels.resize(kinds.size());
  for (std::size_t row = 0; row < kinds.size(); ++row) {
    kinds[row] = static_cast<double>(row < levels ? row : levels - 1 - row % 10);
    labels[row] = kinds[row] >= levels - 5 ? 1 : 0;
  }
  EXPECT_LT(memorised_error(categorical("kind", kinds, levels), labels), 1e-4);
}

TEST_P(Values, MaxBinCountsTheMissingBin) {
  const auto x = with_gaps(uniforms(6000, 1), 2);
  // Labels without a pattern make it worth telling every bin from its neighbours.
  const Column target = doubles("y", uniforms(6000, 3));
  for (const int max_bin : {2, 3, 16, 255, 256, 257, 4096}) {
    Parameters parameters = memorise;
    parameters.max_bin = max_bin;
    parameters.max_depth = max_tree_depth;
    parameters.rounds = 3;
    const Model model = fit({table({doubles("x", x)}), target}, parameters);
    std::set<double> cuts;
    for (const Tree& tree : model.trees) {
      for (const TreeNode& node : tree.nodes) {
        if (!node.is_leaf() && node.threshold < inf) cuts.insert(node.threshold);
      }
    }
    EXPECT_EQ(std::ssize(cuts), max_bin - 2);
    EXPECT_GT(model.trees[0].nodes.size(), 1U);
  }
}

TEST_P(Values, OneOrTwoRows) {
  EXPECT_EQ(memorised_error(doubles("x", {1}), {3.5}), 0);
  EXPECT_EQ(memorised_error(doubles("x", {1, 2}), {3.5, -1}), 0);
}

TEST_P(Values, DepthTwenty) {
  // Each level tells apart one row, so the tree is a chain.
  std::vector<Column> columns;
  columns.reserve(24);
  for (int k = 0; k < 24; ++k) {
    columns.push_back(generated(std::to_string(k), rows, [=](Index row) { return row == k; }));
  }
  const Column target = generated("y", rows, [](Index row) { return row < 24 ? 30 - row : 0; });
  const Model model = fit({table(columns), target}, memorise);
  EXPECT_EQ(model.trees[0].nodes.size(), 41U);
  const auto values = predict(model, table(columns));
  for (int row = 0; row < 20; ++row) EXPECT_NEAR(values[row], 30 - row, 1e-4);
  EXPECT_EQ(values[20], values.back());
}

TEST_P(Values, DivergenceIsAnError) {
  const auto diverge = [&] { return fit(data, {.rounds = 100, .learning_rate = 10}); };
  EXPECT_THAT(refusal(diverge), testing::HasSubstr("diverged; lower learning_rate"));
}

SB_TEST_ON_EACH_DEVICE_SET(Values);

}  // namespace
}  // namespace shardboost::test
