#pragma once

#include <gtest/gtest.h>

#include <algorithm>
#include <cmath>
#include <functional>
#include <numeric>
#include <set>
#include <tuple>
#include <vector>

#include "support/plain_walk.hpp"
#include "support/sequence.hpp"

namespace shardboost::test {

using Rows = std::vector<Index>;

/// Boosts in doubles by exhaustive search over raw values, and holds a model to the result.
/// Splits can tie, so at each node it checks that the model's partition gains as much as the best
/// one, and goes on with the model's. Gradients, leaves and margins are its own throughout.
class BruteForce {
 public:
  BruteForce(const LabelledTable& data, const Parameters& parameters, const Model& model)
      : table_(data.features),
        parameters_(parameters),
        model_(model),
        labels_(numbers_of(data.target, table_.rows)),
        weights_(data.weight ? numbers_of(*data.weight, table_.rows)
                             : std::vector<double>(table_.rows, 1)) {
    const double total = std::reduce(weights_.begin(), weights_.end());
    const auto counted = static_cast<double>(table_.rows - std::ranges::count(weights_, 0));
    for (double& weight : weights_) weight *= counted / total;
    std::vector<double> start(model.outputs());
    for (int output = 0; output < model.outputs(); ++output) {
      double mean = 0;
      for (Index row = 0; row < table_.rows; ++row) mean += weights_[row] * label(row, output);
      start[output] = link(mean / counted);
      EXPECT_NEAR(model.centre + model.scale * model.intercepts[output], start[output], 1e-5);
    }
    for (Index row = 0; row < table_.rows; ++row) {
      margins_.insert(margins_.end(), start.begin(), start.end());
    }
  }

  /// Returns the number of splits.
  int check() {
    EXPECT_EQ(model_.rounds(), parameters_.rounds);
    std::vector<double> before;
    for (std::size_t index = 0; index < model_.trees.size(); ++index) {
      SCOPED_TRACE(testing::Message() << "tree " << index);
      output_ = static_cast<int>(index % model_.outputs());
      if (output_ == 0) before = margins_;
      find_gradients(before);
      const double limit =
          parameters_.max_delta_step > 0 ? parameters_.max_delta_step.value() : 1e30;
      check_nodes(model_.trees[index], {{0, sequence<Index>(table_.rows), {-limit, limit}, {}, 0}},
                  0);
    }
    return splits_;
  }

 private:
  struct Sum {
    double gradient = 0;
    double hessian = 0;
    int rows = 0;
  };

  /// Of a step, before the learning rate.
  struct Bounds {
    double low;
    double high;
  };

  struct Place {
    int index;
    Rows rows;
    Bounds bounds;
    std::set<int> path;
    double parent_step;
  };

  [[nodiscard]] double label(Index row, int output) const {
    if (parameters_.objective != Objective::softmax) return labels_[row];
    return labels_[row] == output ? 1 : 0;
  }

  [[nodiscard]] double link(double mean) const {
    if (parameters_.objective == Objective::squared_error) return mean;
    return std::log(parameters_.objective == Objective::logistic ? mean / (1 - mean) : mean);
  }

  void find_gradients(const std::vector<double>& margins) {
    const bool softmax = parameters_.objective == Objective::softmax;
    gradients_.clear();
    for (Index row = 0; row < table_.rows; ++row) {
      double response = margins[row * model_.outputs()];
      double hessian = 1;
      if (parameters_.objective != Objective::squared_error) {
        response = probabilities(&margins[row * model_.outputs()],
                                 model_.outputs())[softmax ? output_ : 1];
        hessian = (softmax ? 2 : 1) * response * (1 - response);
      }
      gradients_.push_back(
          {weights_[row] * (response - label(row, output_)), weights_[row] * hessian});
    }
  }

  template <class Chosen>
  [[nodiscard]] Sum sum(const Rows& rows, const Chosen& chosen) const {
    Sum total;
    for (const Index row : rows) {
      if (!chosen(row)) continue;
      total.gradient += gradients_[row].gradient;
      total.hessian += gradients_[row].hessian;
      total.rows += weights_[row] > 0 ? 1 : 0;
    }
    return total;
  }

  [[nodiscard]] Sum sum(const Rows& rows) const {
    return sum(rows, [](Index) { return true; });
  }

  [[nodiscard]] double step(Sum sum, Bounds bounds) const {
    const double alpha = parameters_.reg_alpha;
    const double shrunk = sum.gradient - std::clamp(sum.gradient, -alpha, alpha);
    return std::clamp(-shrunk / (sum.hessian + parameters_.reg_lambda), bounds.low, bounds.high);
  }

  [[nodiscard]] double score(Sum sum, Bounds bounds) const {
    const double w = step(sum, bounds);
    return -2 * (sum.gradient * w + parameters_.reg_alpha * std::abs(w)) -
           (sum.hessian + parameters_.reg_lambda) * w * w;
  }

  [[nodiscard]] bool is_light(Sum sum) const {
    return sum.hessian < std::max(parameters_.min_child_weight.value(), 1e-9) ||
           sum.rows < parameters_.min_child_samples;
  }

  /// Constraints name features by position here.
  [[nodiscard]] int direction(int feature) const {
    for (const MonotoneConstraint& one : parameters_.monotone_constraints) {
      if (one.feature == FeatureKey(feature)) return one.direction;
    }
    return 0;
  }

  [[nodiscard]] bool may_join(const std::set<int>& path, int feature) const {
    std::set<int> longer = path;
    longer.insert(feature);
    const auto holds_all = [&](const std::vector<FeatureKey>& group) {
      return std::ranges::all_of(
          longer, [&](int one) { return std::ranges::count(group, FeatureKey(one)) > 0; });
    };
    const auto& groups = parameters_.interaction_constraints;
    return groups.empty() || longer.size() == 1 || std::ranges::any_of(groups, holds_all);
  }

  /// Summed over nodes; one that may not be cut so gains nothing.
  template <class SendsLeft>
  [[nodiscard]] double gain(const std::vector<Place>& places, int feature,
                            const SendsLeft& sends_left) const {
    double total = 0;
    for (const auto& [index, rows, bounds, path, parent_step] : places) {
      const Sum left = sum(rows, sends_left);
      const Sum right = sum(rows, std::not_fn(sends_left));
      if (is_light(left) || is_light(right) || !may_join(path, feature)) continue;
      if ((step(right, bounds) - step(left, bounds)) * direction(feature) < 0) continue;
      total += score(left, bounds) + score(right, bounds) - score(sum(rows), bounds);
    }
    return total;
  }

  [[nodiscard]] double best_gain(const std::vector<Place>& places) const {
    double best = 0;
    for (int feature = 0; feature < std::ssize(table_.columns); ++feature) {
      const Column& column = table_.columns[feature];
      const std::vector<double> values = numbers_of(column, table_.rows);
      const auto try_split = [&](const auto& sends_left) {
        for (const bool missing_left : {false, true}) {
          best = std::max(best, gain(places, feature, [&](Index row) {
                            return std::isnan(values[row]) ? missing_left : sends_left(values[row]);
                          }));
        }
      };
      if (column.type == ColumnType::category) {
        for (unsigned subset = 0; subset < 1U << column.categories.size(); ++subset) {
          try_split([&](double code) { return (subset >> static_cast<int>(code) & 1) != 0; });
        }
        continue;
      }
      std::set<double> cuts;
      for (const Place& place : places) {
        for (const Index row : place.rows) {
          if (!std::isnan(values[row])) cuts.insert(values[row]);
        }
      }
      for (const double cut : cuts) try_split([&](double value) { return value <= cut; });
    }
    return best;
  }

  [[nodiscard]] double step_of(const Place& place) const {
    const Sum all = sum(place.rows);
    if (!is_light(all)) return step(all, place.bounds);
    return std::clamp(place.parent_step, place.bounds.low, place.bounds.high);
  }

  void check_leaf(const TreeNode& node, const Place& place) {
    const double value = parameters_.learning_rate * step_of(place);
    EXPECT_TRUE(node.is_leaf());
    EXPECT_NEAR(node.value * model_.scale, value, 1e-4 * (1 + std::abs(value)));
    for (const Index row : place.rows) margins_[row * model_.outputs() + output_] += value;
  }

  std::vector<Place> children_of(const Tree& tree, const Place& place) {
    ++splits_;
    const TreeNode& node = tree.nodes[place.index];
    std::vector<Place> sides(2, {node.left, {}, place.bounds, place.path, step_of(place)});
    ++sides[1].index;
    for (Place& side : sides) side.path.insert(node.feature);
    for (const Index row : place.rows) {
      sides[goes_left(model_.schema, tree, node, table_, row) ? 0 : 1].rows.push_back(row);
    }
    if (const int sign = direction(node.feature); sign != 0) {
      const double middle = (step_of(sides[0]) + step_of(sides[1])) / 2;
      sides[sign > 0 ? 0 : 1].bounds.high = sides[sign > 0 ? 1 : 0].bounds.low = middle;
    }
    return sides;
  }

  /// Nodes that share a split: a level of a symmetric tree, or else one.
  void check_nodes(const Tree& tree, const std::vector<Place>& places, int depth) {
    SCOPED_TRACE(testing::Message() << "node " << places.front().index);
    const TreeNode& first = tree.nodes[places.front().index];
    const double best = depth < parameters_.max_depth ? best_gain(places) : 0;
    double slack = 1e-4 * (1 + best);
    for (const Place& place : places) {
      const Sum all = sum(place.rows);
      if (!is_light(all)) slack += 1e-4 * std::abs(score(all, place.bounds));
      EXPECT_NEAR(tree.nodes[place.index].cover, all.hessian, 1e-4 * (1 + all.hessian));
    }
    const double least = parameters_.gamma * static_cast<double>(places.size());
    if (first.is_leaf()) {
      EXPECT_LE(best, least + slack);
      for (const Place& place : places) check_leaf(tree.nodes[place.index], place);
      return;
    }
    const auto left = [&](Index row) { return goes_left(model_.schema, tree, first, table_, row); };
    EXPECT_LT(depth, parameters_.max_depth);
    EXPECT_GE(best, least - slack);
    EXPECT_NEAR(gain(places, first.feature, left), best, slack);
    std::vector<Place> next;
    for (const Place& place : places) {
      const TreeNode& node = tree.nodes[place.index];
      ASSERT_EQ(std::tie(node.feature, node.threshold, node.missing_left, node.category_count),
                std::tie(first.feature, first.threshold, first.missing_left, first.category_count));
      EXPECT_NEAR(node.gain * model_.scale * model_.scale,
                  std::max(0.0, gain({place}, node.feature, left)), slack);
      std::ranges::move(children_of(tree, place), std::back_inserter(next));
    }
    if (parameters_.grow_policy == GrowPolicy::symmetric) return check_nodes(tree, next, depth + 1);
    for (const Place& child : next) check_nodes(tree, {child}, depth + 1);
  }

  const Table& table_;
  const Parameters& parameters_;
  const Model& model_;
  std::vector<double> labels_;
  std::vector<double> weights_;
  std::vector<double> margins_;
  std::vector<Sum> gradients_;
  int output_ = 0;
  int splits_ = 0;
};

}  // namespace shardboost::test
