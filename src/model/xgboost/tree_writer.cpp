#include "model/xgboost/tree_writer.hpp"

#include <algorithm>
#include <cmath>
#include <limits>

#include "model/cover.hpp"
#include "model/xgboost/thresholds.hpp"

namespace shardboost::xgboost {
namespace {

constexpr double largest_float = std::numeric_limits<float>::max();
constexpr int no_parent = std::numeric_limits<std::int32_t>::max();

/// Each node's mean leaf, by cover.
std::vector<double> mean_leaves(const Tree& tree) {
  std::vector<double> means(tree.nodes.size());
  for (Index index = std::ssize(means) - 1; index >= 0; --index) {
    const TreeNode& node = tree.nodes[index];
    if (node.is_leaf()) {
      means[index] = node.value;
      continue;
    }
    const double left = cover_share(tree.nodes[node.left], tree.nodes[node.left + 1]);
    means[index] = left * means[node.left] + (1 - left) * means[node.left + 1];
  }
  return means;
}

/// Each node's cover. Other programs divide by covers, so a node without any gets a trace, which
/// leaves the shares as `cover_share` has them.
std::vector<float> positive_covers(const Tree& tree) {
  constexpr double trace = 1e-9;
  constexpr double smallest = std::numeric_limits<float>::min();
  std::vector<float> covers(tree.nodes.size());
  covers[0] = tree.nodes[0].cover > 0 ? tree.nodes[0].cover : 1;
  for (std::size_t index = 0; index < covers.size(); ++index) {
    const TreeNode& node = tree.nodes[index];
    if (node.is_leaf()) continue;
    for (const int side : {0, 1}) {
      const TreeNode& child = tree.nodes[node.left + side];
      const double share = std::max(trace, cover_share(child, tree.nodes[node.left + 1 - side]));
      covers[node.left + side] =
          child.cover > 0 ? child.cover
                          : static_cast<float>(std::max(smallest, share * covers[index]));
    }
  }
  return covers;
}

/// Appends a split's list of the codes that go right.
void write_categories(const Tree& tree, const TreeNode& node,
                      const std::vector<std::int32_t>& codes, std::size_t id, Json& json) {
  std::vector<std::int32_t> listed;
  listed.reserve(node.category_count);
  for (int k = 0; k < node.category_count; ++k) {
    listed.push_back(codes[tree.categories[node.first_category + k]]);
  }
  // XGBoost takes no empty list, so this gets a code that no category has.
  if (listed.empty()) listed.push_back(max_feature_bins);
  std::ranges::sort(listed);
  json["categories_nodes"].push_back(id);
  json["categories_segments"].push_back(json["categories"].size());
  json["categories_sizes"].push_back(listed.size());
  for (const std::int32_t code : listed) json["categories"].push_back(code);
}

}  // namespace

Json write_tree(const Model& model, const Tree& tree, const CategoryCodes& categories,
                double shift) {
  Json json;
  for (const char* name :
       {"categories", "categories_nodes", "categories_segments", "categories_sizes"}) {
    json[name] = Json::array();
  }
  const std::size_t count = tree.nodes.size();
  std::vector<int> lefts(count, -1);
  std::vector<int> rights(count, -1);
  std::vector<int> parents(count, no_parent);
  std::vector<int> features(count);
  std::vector<int> types(count);
  std::vector<int> missing_left(count);
  std::vector<float> conditions(count);
  std::vector<float> weights(count);
  std::vector<float> gains(count);
  std::vector<float> covers(count);

  const std::vector<double> means = mean_leaves(tree);
  const std::vector<float> source_covers = positive_covers(tree);
  std::vector<int> sources{0};
  for (std::size_t id = 0; id < count; ++id) {
    const TreeNode& node = tree.nodes[sources[id]];
    const double weight = shift + model.scale * means[sources[id]];
    if (std::abs(weight) > largest_float) {
      throw InputError("its predictions are too large for 32-bit floats; scale the target down");
    }
    conditions[id] = weights[id] = static_cast<float>(weight);
    covers[id] = source_covers[sources[id]];
    if (node.is_leaf()) continue;

    // XGBoost sends every code that is not listed left, so that is where missing values must go.
    // It has no condition that sends all numbers left, but one that sends them all right.
    const bool categorical = model.schema.features[node.feature].categorical;
    const bool all_left = !categorical && node.threshold > largest_float;
    const bool mirrored = categorical ? !node.missing_left : all_left;
    lefts[id] = static_cast<int>(sources.size());
    rights[id] = lefts[id] + 1;
    parents[lefts[id]] = parents[rights[id]] = static_cast<int>(id);
    sources.push_back(node.left + (mirrored ? 1 : 0));
    sources.push_back(node.left + (mirrored ? 0 : 1));
    features[id] = node.feature;
    types[id] = categorical ? 1 : 0;
    missing_left[id] = node.missing_left != mirrored ? 1 : 0;
    const double gain = node.gain * model.scale * model.scale;
    gains[id] = static_cast<float>(std::clamp(gain, -largest_float, largest_float));
    if (categorical) {
      conditions[id] = 0;
      write_categories(tree, node, categories.codes[node.feature], id, json);
    } else {
      const bool one_way = std::isinf(node.threshold);
      conditions[id] =
          one_way ? std::numeric_limits<float>::lowest() : condition_of(node.threshold);
    }
  }

  json["base_weights"] = weights;
  json["default_left"] = missing_left;
  json["left_children"] = lefts;
  json["loss_changes"] = gains;
  json["parents"] = parents;
  json["right_children"] = rights;
  json["split_conditions"] = conditions;
  json["split_indices"] = features;
  json["split_type"] = types;
  json["sum_hessian"] = covers;
  json["tree_param"] = {{"num_deleted", "0"},
                        {"num_feature", std::to_string(model.schema.features.size())},
                        {"num_nodes", std::to_string(count)},
                        {"size_leaf_vector", "1"}};
  return json;
}

}  // namespace shardboost::xgboost
