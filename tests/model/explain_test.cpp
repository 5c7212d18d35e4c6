#include "shardboost/explain.hpp"

#include <gmock/gmock.h>

#include <bit>
#include <numeric>
#include <thread>

#include "model/shap/quadrature.hpp"
#include "random_model.hpp"
#include "shardboost/runtime/bits_as.hpp"
#include "support/on_devices.hpp"
#include "support/plain_walk.hpp"
#include "support/refusal.hpp"

namespace shardboost::test {
namespace {

using testing::DoubleNear;
using testing::HasSubstr;
using testing::Pointwise;

/// Shapley values by their definition, from the worth of every set of known features.
class BruteForce {
 public:
  BruteForce(const Model& model, const Table& table, Index row, int output)
      : features_(static_cast<int>(model.schema.features.size())) {
    for (unsigned known = 0; known < 1U << features_; ++known) {
      const auto expected = [&](const auto& self, const Tree& tree, int index) -> double {
        const TreeNode& node = tree.nodes[index];
        if (node.is_leaf()) return node.value;
        double left = node.cover > 0 ? double{tree.nodes[node.left].cover} / node.cover : 0.5;
        if ((known >> node.feature & 1) != 0) {
          left = goes_left(model.schema, tree, node, table, row) ? 1 : 0;
        }
        return left * self(self, tree, node.left) + (1 - left) * self(self, tree, node.left + 1);
      };
      double sum = model.intercepts[output];
      for (int round = 0; round < model.rounds(); ++round) {
        sum += expected(expected, model.trees[round * model.outputs() + output], 0);
      }
      worth_.push_back(model.centre + model.scale * sum);
    }
  }

  void append(bool interactions, std::vector<double>& out) const {
    for (int i = 0; i < features_; ++i) {
      if (!interactions) {
        out.push_back(index_of(1U << i));
        continue;
      }
      std::vector<double> line(features_ + 1);
      for (int j = 0; j < features_; ++j) line[j] = i == j ? 0 : index_of(1U << i | 1U << j) / 2;
      line[i] = index_of(1U << i) - std::reduce(line.begin(), line.end());
      out.insert(out.end(), line.begin(), line.end());
    }
    if (interactions) out.resize(out.size() + features_);
    out.push_back(worth_[0]);
  }

 private:
  /// The Shapley interaction index of a group of features.
  [[nodiscard]] double index_of(unsigned group) const {
    const int others = features_ - std::popcount(group);
    double sum = 0;
    for (unsigned known = 0; known < worth_.size(); ++known) {
      const int size = std::popcount(known & ~group);
      const double sign = std::popcount(group & ~known) % 2 == 0 ? 1 : -1;
      sum += sign * worth_[known] * std::tgamma(size + 1) * std::tgamma(others - size + 1) /
             std::tgamma(others + 2);
    }
    return sum;
  }

  int features_;
  std::vector<double> worth_;
};

std::vector<double> sums_of_runs(const std::vector<double>& values, Index length) {
  std::vector<double> sums;
  for (auto run = values.begin(); run != values.end(); run += length) {
    sums.push_back(std::reduce(run, run + length));
  }
  return sums;
}

class Explain : public OnDevices, protected RandomModels {
 protected:
  static ExplainOptions options(bool interactions = false) {
    return {.interactions = interactions, .resources = {.devices = GetParam(), .threads = 3}};
  }

  static void expect_brute_force(const Model& model, const Table& table, double tolerance = 1e-6) {
    std::vector<double> expected[2];
    for (Index row = 0; row < table.rows; ++row) {
      for (int output = 0; output < model.outputs(); ++output) {
        const BruteForce truth(model, table, row, output);
        for (const bool interactions : {false, true}) {
          truth.append(interactions, expected[interactions]);
        }
      }
    }
    for (const bool interactions : {false, true}) {
      EXPECT_THAT(Explainer(model).explain(table, options(interactions)),
                  Pointwise(DoubleNear(tolerance), expected[interactions]));
    }
  }

  static void expect_sums_to_margins(const Model& model, const Table& table, double tolerance) {
    const Index columns = std::ssize(model.schema.features) + 1;
    const Explainer explainer(model);
    const std::vector<double> values = explainer.explain(table, options());
    EXPECT_THAT(sums_of_runs(values, columns),
                Pointwise(DoubleNear(tolerance), walked_margins(model, table)));
    EXPECT_THAT(sums_of_runs(explainer.explain(table, options(true)), columns),
                Pointwise(DoubleNear(1e-12), values));
  }
};

TEST_P(Explain, MatchesBruteForceAtEachDepth) {
  for (int depth = 0; depth <= 7; ++depth) {
    const Model trees = model({.depth = depth});
    expect_brute_force(trees, table(trees, 14));
  }
}

TEST_P(Explain, MatchesBruteForceOnPathsWithMoreFeaturesThanOnePassTakes) {
  const Model trees = model({.features = 11, .depth = 30, .rounds = 1, .early_leaves = 0.95});
  expect_brute_force(trees, table(trees, 5));
}

TEST_P(Explain, MatchesBruteForceForEachClass) {
  const Model trees = model({.classes = 3});
  expect_brute_force(trees, table(trees, 67));
}

TEST_P(Explain, MatchesBruteForceWithNodesOfNoCoverAndAScaledTarget) {
  Model trees = model({.features = 4, .depth = 6, .empty_leaves = 0.6});
  trees.centre = 1e6;
  trees.scale = 250;
  expect_brute_force(trees, table(trees, 30), 1e-4);
}

TEST_P(Explain, MatchesBruteForceWithMoreThresholdsAndCategoriesThanAByteHolds) {
  const Model trees =
      model({.features = 3, .depth = 9, .rounds = 3, .values = 700, .early_leaves = 0});
  expect_brute_force(trees, table(trees, 15, 700));
}

TEST_P(Explain, RowsSumToTheirMarginsInDeepTrees) {
  for (const int depth : {16, 17, 20, max_tree_depth}) {
    const Model trees = model({.features = 70, .depth = depth, .early_leaves = 0.6});
    expect_sums_to_margins(trees, table(trees, 13), 3e-6);
  }
}

TEST_P(Explain, ARareHugeLeafDoesNotSwampOtherRows) {
  Model trees = model({.features = 1, .depth = 1, .rounds = 2});
  trees.trees[0].nodes = {{.feature = 0, .left = 1, .threshold = 100, .missing_left = true},
                          {.value = 0.5F, .cover = 1e9F},
                          {.value = 1e9F, .cover = 1}};
  expect_sums_to_margins(trees, table(trees, 20), 1e-4);
}

TEST_P(Explain, KeepsItsPrecisionForLeavesOfAnySize) {
  for (const float size : {1e-30F, 1e30F}) {
    Model trees = model({});
    trees.intercepts = {0};
    for (Tree& tree : trees.trees) {
      for (TreeNode& node : tree.nodes) node.value *= size;
    }
    trees.scale = 1 / double{size};
    expect_brute_force(trees, table(trees, 5));
  }
}

TEST_P(Explain, GivesTheSameBitsOnEveryDevice) {
  const Model trees = model({.features = 14, .depth = 18, .classes = 2, .early_leaves = 0.5});
  const Table rows = table(trees, 130);
  std::uint64_t hash = 0;
  for (const bool interactions : {false, true}) {
    for (const double value : Explainer(trees).explain(rows, options(interactions))) {
      hash = std::rotl(hash, 5) * 0x100000001b3 + bits_as<std::uint64_t>(value);
    }
  }
  EXPECT_EQ(hash, 4113421692250480889U);
}

TEST_P(Explain, ARowsValuesDoNotDependOnTheOtherRows) {
  // Wide enough for several blocks on a CPU.
  const Model trees = model({.features = 3000, .rounds = 20});
  Table rows = table(trees, 700);
  const Explainer explainer(trees);
  const std::vector<double> all = explainer.explain(rows, options());
  for (const Index count : {0, 1, 3, 64, 65, 500}) {
    rows.rows = count;
    const std::vector<double> some = explainer.explain(rows, {.resources = {"cpu", 1}});
    EXPECT_EQ(std::ssize(some), count * 3001);
    EXPECT_TRUE(std::equal(some.begin(), some.end(), all.begin())) << count;
  }
}

TEST_P(Explain, ThreadsThatShareFewRowsChangeNothing) {
  const Model trees = model({.features = 3, .depth = 7, .rounds = 12, .classes = 2});
  for (const bool interactions : {false, true}) {
    for (const Index count : {1, 70}) {
      const Table rows = table(trees, count);
      EXPECT_EQ(
          Explainer(trees).explain(rows, options(interactions)),
          Explainer(trees).explain(rows, {.interactions = interactions, .resources = {"cpu", 1}}));
    }
  }
}

TEST_P(Explain, TakesARangeOfRoundsAndAddsOffsetsToTheBias) {
  Model trees = model({.rounds = 4, .classes = 2});
  const Table rows = table(trees, 2);
  const std::vector<double> offsets{10, -20};
  ExplainOptions with_offset = options();
  with_offset.offset = Column{"o", ColumnType::float64, offsets.data(), sizeof(double)};
  const std::vector<double> values = Explainer(trees, Range{1, 3}).explain(rows, with_offset);
  EXPECT_THAT(sums_of_runs(Explainer(trees, Range{2, 2}).explain(rows, options()), 6),
              testing::ElementsAre(trees.intercepts[0], trees.intercepts[1], trees.intercepts[0],
                                   trees.intercepts[1]));

  trees.trees = {trees.trees.begin() + 2, trees.trees.begin() + 6};
  std::vector<double> expected = Explainer(trees).explain(rows, options());
  for (int line = 0; line < 4; ++line) expected[6 * line + 5] += offsets[line / 2];
  EXPECT_EQ(values, expected);
}

TEST_P(Explain, AnExceptionFromOnStepEndsTheCall) {
  const Model trees = model({});
  ExplainOptions stopping = options();
  stopping.on_step = [caller = std::this_thread::get_id()] {
    throw InputError(std::this_thread::get_id() == caller ? "stop" : "on another thread");
  };
  EXPECT_EQ(refusal([&] { return Explainer(trees).explain(table(trees, 99), stopping); }), "stop");
}

TEST_P(Explain, RefusesAMissingColumnAndAResultOfAnotherSize) {
  const Model trees = model({});
  const Explainer explainer(trees);
  Table rows = table(trees, 2);
  std::vector<double> out(11);
  EXPECT_THAT(refusal([&] { explainer.explain_into(out, rows, options()); }),
              HasSubstr("2 rows of 6 values"));
  rows.columns.pop_back();
  EXPECT_THAT(refusal([&] { return explainer.explain(rows, options()); }), HasSubstr("\"x4\""));
}

SB_TEST_ON_EACH_DEVICE_SET(Explain);

TEST(GaussLegendre, IntegratesEveryPowerThatItShould) {
  for (int points = 1; points <= max_tree_depth / 2; ++points) {
    const auto rule = shap::gauss_legendre(points);
    for (int power = 0; power < 2 * points; ++power) {
      double integral = 0;
      for (const auto& [t, weight] : rule) integral += weight * std::pow(t, power);
      EXPECT_NEAR(integral, 1.0 / (power + 1), 1e-14) << points << " points, power " << power;
    }
  }
}

}  // namespace
}  // namespace shardboost::test
