#include "model/xgboost/tree_reader.hpp"

#include <fmt/format.h>

#include <cmath>
#include <limits>
#include <unordered_map>
#include <utility>

#include "model/binned_trees.hpp"
#include "model/xgboost/thresholds.hpp"

namespace shardboost::xgboost {

Tree TreeReader::read(const Field& tree, float weight) {
  if (tree["tree_param"]["size_leaf_vector"].integer(0, std::numeric_limits<int>::max()) > 1) {
    throw Unsupported(
        R"(its leaves hold vectors; train it with multi_strategy="one_output_per_tree")");
  }
  const Field lefts = tree["left_children"];
  const Field rights = tree["right_children"];
  const Field features = tree["split_indices"];
  const Field conditions = tree["split_conditions"];
  const Field missing_left = tree["default_left"];
  const Field gains = tree["loss_changes"];
  const Field covers = tree["sum_hessian"];
  const Index count = lefts.size();
  std::unordered_map<Index, std::vector<Index>> right_codes;
  for_each_category_list(
      tree, [&](Index node, std::vector<Index> codes) { right_codes[node] = std::move(codes); });

  Tree result;
  std::vector<Index> sources{0};
  std::vector<bool> has_parent(count);
  for (std::size_t next = 0; next < sources.size(); ++next) {
    const Index source = sources[next];
    TreeNode& node = result.nodes.emplace_back();
    node.cover = covers.at(source).number();
    const float condition = conditions.at(source).number();
    if (lefts.at(source).integer(-1, count - 1) == -1) {
      node.value = weight * condition;
      continue;
    }
    node.left = static_cast<std::int32_t>(sources.size());
    for (const Field& children : {lefts, rights}) {
      sources.push_back(children.at(source).integer(1, count - 1));
      if (has_parent[sources.back()]) throw InputError("a node has two parents");
      has_parent[sources.back()] = true;
    }
    node.feature =
        static_cast<std::int32_t>(features.at(source).integer(0, std::ssize(positions_) - 1));
    node.missing_left = missing_left.at(source).integer(0, 1) == 1;
    node.gain = gains.at(source).number();

    const bool categorical = schema_.features[node.feature].categorical;
    if (tree.has("split_type") &&
        (tree["split_type"].at(source).integer(0, 1) == 1) != categorical) {
      throw InputError("a split's type is not that of its feature");
    }
    if (categorical) {
      list_categories(right_codes[source], node, result);
    } else if (condition <= std::numeric_limits<float>::lowest()) {
      // All numbers go right, which our splits can only say the other way round.
      std::swap(sources[node.left], sources[node.left + 1]);
      node.missing_left = !node.missing_left;
      node.threshold = std::numeric_limits<double>::infinity();
    } else {
      node.threshold = threshold_of(condition);
    }
  }
  if (const int depth = depth_of(result); depth > max_tree_depth) {
    throw Unsupported(fmt::format("it has a tree of depth {}; train it with max_depth={} or less",
                                  depth, max_tree_depth));
  }
  return result;
}

void TreeReader::list_categories(const std::vector<Index>& right_codes, TreeNode& node,
                                 Tree& tree) {
  const std::vector<std::int32_t>& positions = positions_[node.feature];
  std::vector<bool> goes_right(positions.size());
  for (const Index code : right_codes) {
    if (code >= std::ssize(positions)) throw InputError("a split has a category with no name");
    goes_right[positions[code]] = true;
  }
  const auto first = static_cast<std::int32_t>(tree.categories.size());
  for (std::int32_t position = 0; position < std::ssize(positions); ++position) {
    if (goes_right[position] == node.missing_left) tree.categories.push_back(position);
  }
  node.category_count = static_cast<std::int32_t>(tree.categories.size()) - first;
  node.first_category = node.category_count > 0 ? first : 0;

  // A short list of the file can stand for a long one of ours.
  constexpr Index most_listed = Index{1} << 27;
  listed_ += node.category_count;
  if (listed_ > most_listed) throw Unsupported("its splits have too many categories in all");
}

}  // namespace shardboost::xgboost
