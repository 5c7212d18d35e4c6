#include "model/model_check.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <functional>
#include <span>
#include <unordered_set>
#include <utility>

#include "data/objective_traits.hpp"
#include "data/text.hpp"
#include "model/binned_trees.hpp"

namespace shardboost {
namespace {

void require(bool holds, const char* problem) {
  if (!holds) throw InputError(problem);
}

template <class Values>
bool ascends(const Values& values) {
  return std::ranges::adjacent_find(values, std::greater_equal{}) == values.end();
}

void check_feature(const Feature& feature) {
  const auto& categories = feature.categories;
  require(is_utf8(feature.name) && std::ranges::all_of(categories, is_utf8),
          "its name or a category is not UTF-8");
  require(feature.categorical || (categories.empty() && !feature.coded),
          "it is numeric but has categories");
  require(!feature.categorical || !feature.dates, "it has both categories and dates");
  require(std::ssize(categories) < max_feature_bins, "it has too many categories");
  require(ascends(categories), "its categories are not sorted and distinct");
}

void check_schema(const Schema& schema) {
  require(!schema.features.empty(), "it has no features");
  std::unordered_set<std::string_view> names;
  for (const Feature& feature : schema.features) {
    try {
      check_feature(feature);
      require(names.insert(feature.name).second, "its name is a duplicate");
    } catch (const InputError& error) {
      throw InputError(fmt::format("feature {}: {}", quote(feature.name), error.what()));
    }
  }
  require(is_utf8(schema.target) && std::ranges::all_of(schema.classes, is_utf8),
          "the target's name or a class is not UTF-8");
  require(is_utf8(schema.offset.value_or("")), "the offset's name is not UTF-8");
  std::vector<double> values;
  if (schema.numeric_classes) {
    for (const std::string& label : schema.classes) {
      values.push_back(parse_number<double>(label).value_or(NAN));
      require(std::isfinite(values.back()), "a numeric class is not a finite number");
    }
  }
  require(schema.numeric_classes ? ascends(values) : ascends(schema.classes),
          "the classes are not sorted and distinct");
}

void check_outputs(const Model& model) {
  const auto objective = model.parameters.objective;
  const std::size_t classes = model.schema.classes.size();
  const std::size_t outputs = model.intercepts.size();
  require(objective.has_value(), "it names no objective");
  require(objective == Objective::softmax ? classes >= 2
                                          : classes == (objective == Objective::logistic ? 2 : 0),
          "the number of classes does not suit the objective");
  require(std::cmp_equal(outputs, output_count(model.parameters, classes)),
          "the number of intercepts does not suit the objective and the classes");
  require(model.trees.size() % outputs == 0, "the last round lacks some of its trees");
  require(std::isfinite(model.centre), "the centre is not finite");
  require(std::isfinite(model.scale) && model.scale > 0, "the scale is not finite and positive");
  require(std::ranges::all_of(model.intercepts, [](float value) { return std::isfinite(value); }),
          "an intercept is not finite");
}

/// Children after their parents, and one parent each, make every walk end at a leaf.
void check_shape(const Tree& tree) {
  require(!tree.nodes.empty(), "it has no nodes");
  // 0 until a parent claims the node.
  std::vector<int> depths(tree.nodes.size());
  for (std::size_t index = 0; index < tree.nodes.size(); ++index) {
    const TreeNode& node = tree.nodes[index];
    require(index == 0 || depths[index] > 0, "a node has no parent");
    if (node.is_leaf()) continue;
    const auto left = static_cast<std::size_t>(std::max(node.left, 0));
    require(left > index, "a child does not come after its parent");
    require(left + 1 < tree.nodes.size(), "a child is past the last node");
    require(depths[left] == 0 && depths[left + 1] == 0, "a node has two parents");
    require(depths[index] < max_tree_depth, "it is too deep");
    depths[left] = depths[left + 1] = depths[index] + 1;
  }
}

/// Adds the thresholds of numeric splits to those of their features.
void check_nodes(const Tree& tree, const Schema& schema,
                 std::vector<std::vector<double>>& thresholds) {
  const Index listed = std::ssize(tree.categories);
  Index used = 0;
  for (const TreeNode& node : tree.nodes) {
    require(std::isfinite(node.value) && std::isfinite(node.gain) && std::isfinite(node.cover),
            "a value, gain or cover is not finite");
    require(!std::isnan(node.threshold), "a threshold is not a number");
    require(node.is_leaf() || (node.feature >= 0 && node.feature < std::ssize(schema.features)),
            "a split is on a feature that does not exist");
    require(node.first_category >= 0 && node.category_count >= 0 &&
                Index{node.first_category} + node.category_count <= listed,
            "a node's categories are outside the tree's list");
    const auto feature = static_cast<std::size_t>(node.feature);
    if (node.is_leaf() || !schema.features[feature].categorical) {
      require(node.category_count == 0, "a leaf or a numeric split has categories");
      if (!node.is_leaf()) thresholds[feature].push_back(node.threshold);
    } else if (node.category_count > 0) {
      require(node.first_category == used, "the categories are not in node order");
      const std::span own(tree.categories.begin() + used,
                          static_cast<std::size_t>(node.category_count));
      require(ascends(own), "a split's categories are not ascending");
      require(own.front() >= 0 && own.back() < std::ssize(schema.features[feature].categories),
              "a split has a category that does not exist");
      used += node.category_count;
    }
  }
  require(used == listed, "it lists categories that no split uses");
}

}  // namespace

void check_model(const Model& model) {
  model.parameters.validate();
  check_schema(model.schema);
  check_outputs(model);

  std::vector<std::vector<double>> thresholds(model.schema.features.size());
  for (std::size_t index = 0; index < model.trees.size(); ++index) {
    try {
      check_shape(model.trees[index]);
      check_nodes(model.trees[index], model.schema, thresholds);
    } catch (const InputError& error) {
      throw InputError(fmt::format("tree {}: {}", index, error.what()));
    }
  }
  for (std::size_t feature = 0; feature < thresholds.size(); ++feature) {
    const auto& values = thresholds[feature];
    if (std::ssize(values) <= max_thresholds) continue;
    if (std::ssize(std::unordered_set(values.begin(), values.end())) > max_thresholds) {
      throw InputError(fmt::format("feature {}: it has more than {} distinct thresholds",
                                   quote(model.schema.features[feature].name), max_thresholds));
    }
  }
}

}  // namespace shardboost
