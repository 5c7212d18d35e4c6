#include "model/shap/prepared_forest.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <limits>
#include <utility>

#include "model/cover.hpp"
#include "model/shap/quadrature.hpp"

namespace shardboost::shap {
namespace {

Span<const Tree> chosen_trees(const Model& model, Range rounds) {
  return Span<const Tree>(model.trees)
      .subspan(rounds.begin * model.outputs(), rounds.size() * model.outputs());
}

/// The exponent of a power of two that is above the size of every leaf.
int leaf_exponent(Span<const Tree> trees) {
  float largest = 0;
  for (const Tree& tree : trees) {
    for (const TreeNode& node : tree.nodes) largest = std::max(largest, std::abs(node.value));
  }
  return largest > 0 ? std::ilogb(largest) + 1 : 0;
}

}  // namespace

/// Appends one tree after another.
class PreparedForest::Builder {
 public:
  Builder(PreparedForest& forest, double leaf_scale)
      : forest_(forest), leaf_scale_(leaf_scale), last_splits_(forest.features()) {}

  /// Returns the tree's mean leaf, by cover.
  double add(const Tree& tree, const Branch* branches) {
    nodes_ = tree.nodes.data();
    branches_ = branches;
    most_features_ = 0;
    kept_shares_.clear();
    const auto begin = static_cast<std::uint32_t>(forest_.splits.size());
    const double mean = add_subtree(0, 1, 0);
    // A walk takes at least two points at a time.
    const int points = most_features_ == 0 ? 0 : std::max(2, (most_features_ + 1) / 2);
    forest_.trees.push_back({begin, static_cast<std::uint32_t>(forest_.splits.size()), points});

    const Rule& rule = rule_of(points);
    for (std::size_t k = 0; k < kept_shares_.size(); ++k) {
      forest_.splits[begin + k].coefficients =
          kept_shares_[k] == 1 ? rule.of_first_splits : add_coefficients(rule, kept_shares_[k]);
    }
    return mean;
  }

  /// The quadrature point that is nearest to 0.
  [[nodiscard]] double lowest_position() const { return lowest_position_; }

 private:
  struct Rule {
    std::vector<QuadraturePoint> points;
    /// The coefficients of every split that is the first on its feature.
    std::uint32_t of_first_splits = 0;
  };

  /// A feature's last split on the present path.
  struct LastSplit {
    std::uint8_t level = 0;
    /// The share of the cover that the feature's splits keep on the path.
    double kept_share = 1;
  };

  double add_subtree(int index, int level, int features_above) {
    const TreeNode& node = nodes_[index];
    if (node.is_leaf()) return node.value;
    const bool left_is_first = !nodes_[node.left].is_leaf() || nodes_[node.left + 1].is_leaf();
    const int first = node.left + (left_is_first ? 0 : 1);
    const int second = node.left + (left_is_first ? 1 : 0);
    const double first_share = cover_share(nodes_[first], nodes_[second]);
    const double second_share = cover_share(nodes_[second], nodes_[first]);
    LastSplit& last = last_splits_[node.feature];
    const LastSplit earlier = last;
    const int features = features_above + (earlier.level == 0 ? 1 : 0);
    most_features_ = std::max(most_features_, features);
    forest_.levels = std::max(forest_.levels, level);

    kept_shares_.push_back(earlier.kept_share);
    forest_.splits.push_back(
        {.branch = branches_[index],
         .first_share = static_cast<float>(first_share),
         .second_share = static_cast<float>(second_share),
         .first_value = static_cast<float>(nodes_[first].value * leaf_scale_),
         .second_value = static_cast<float>(nodes_[second].value * leaf_scale_),
         .coefficients = 0,
         .slot = slot_of(node.feature),
         .level = static_cast<std::uint8_t>(level),
         .earlier_level = earlier.level,
         .subtrees = static_cast<std::uint8_t>((nodes_[first].is_leaf() ? 0 : 1) +
                                               (nodes_[second].is_leaf() ? 0 : 1)),
         .left_is_first = left_is_first});
    double mean = 0;
    for (const auto& [child, share] : {std::pair{first, first_share}, {second, second_share}}) {
      last = {static_cast<std::uint8_t>(level), earlier.kept_share * share};
      mean += share * add_subtree(child, level + 1, features);
    }
    last = earlier;
    return mean;
  }

  std::int32_t slot_of(int feature) {
    std::int32_t& slot = forest_.feature_slots[feature];
    if (slot == no_slot) slot = static_cast<std::int32_t>(forest_.used_features++);
    return slot;
  }

  const Rule& rule_of(int points) {
    Rule& rule = rules_.at(points);
    if (std::ssize(rule.points) == points) return rule;
    rule.points = gauss_legendre(points);
    rule.of_first_splits = add_coefficients(rule, 1);
    lowest_position_ = std::min(lowest_position_, rule.points.front().position);
    return rule;
  }

  /// By Bayes' rule: a row keeps to the path for certain if the feature is known, and otherwise
  /// with the chance `kept_share`.
  std::uint32_t add_coefficients(const Rule& rule, double kept_share) {
    const std::size_t first = forest_.coefficients.size();
    if (first > std::numeric_limits<std::uint32_t>::max() - rule.points.size()) {
      throw InputError("the model has too many nodes to explain at once; take fewer rounds");
    }
    for (const auto& [t, weight] : rule.points) {
      const double inverse = 1 / (t + (1 - t) * kept_share);
      forest_.coefficients.push_back(
          {.known = static_cast<float>(t * inverse),
           .slope = static_cast<float>(weight * kept_share * inverse * inverse)});
    }
    return static_cast<std::uint32_t>(first);
  }

  PreparedForest& forest_;
  double leaf_scale_;
  std::vector<LastSplit> last_splits_;
  std::array<Rule, max_tree_depth / 2 + 1> rules_;
  double lowest_position_ = 1;

  const TreeNode* nodes_ = nullptr;
  const Branch* branches_ = nullptr;
  int most_features_ = 0;
  /// For each split of the tree, by the earlier splits on its feature.
  std::vector<double> kept_shares_;
};

PreparedForest::PreparedForest(const Model& model, Range rounds)
    : PreparedForest(model, rounds, BinnedTrees(model)) {}

PreparedForest::PreparedForest(const Model& model, Range rounds, BinnedTrees binned)
    : binning(std::move(binned.features)),
      sets(std::move(binned.sets)),
      feature_slots(features(), no_slot),
      biases(model.intercepts.begin(), model.intercepts.end()) {
  const Span<const Tree> chosen = chosen_trees(model, rounds);
  const int exponent = leaf_exponent(chosen);
  Builder builder(*this, std::ldexp(1.0, -exponent));
  splits.reserve(binned.branches.size() / 2);
  for (Index k = 0; k < chosen.size(); ++k) {
    const TreeEntry entry = binned.entries[rounds.begin * outputs() + k];
    biases[k % outputs()] += builder.add(chosen[k], &binned.branches[entry.root]);
  }
  for (double& bias : biases) bias = model.centre + model.scale * bias;

  // With leaves below 1, a term is below 8 / t and must be below 2^51 units to be rounded; a tree
  // adds less than 4 to a total, which must be below 2^63 units.
  const double most_units =
      std::min(0x1p48 * builder.lowest_position(), 0x1p61 / static_cast<double>(rounds.size() + 1));
  units = std::ldexp(1.0F, std::ilogb(most_units));
  unit = model.scale * std::ldexp(1.0 / units, exponent);
}

PairSlots::PairSlots(const PreparedForest& forest)
    : table(forest.used_features * forest.used_features, no_slot), slots(forest.used_features) {
  std::array<Index, max_tree_depth + 1> path{};
  for (const Split& split : forest.splits) {
    const Index own = path[split.level] = split.slot;
    for (int level = 1; level < split.level; ++level) {
      std::int32_t& slot = table[own * forest.used_features + path[level]];
      if (slot != no_slot || path[level] == own) continue;
      slot = table[path[level] * forest.used_features + own] = static_cast<std::int32_t>(slots++);
    }
  }
}

}  // namespace shardboost::shap
