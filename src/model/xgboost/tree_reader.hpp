#pragma once

#include <cstdint>
#include <vector>

#include "model/xgboost/document.hpp"
#include "shardboost/schema.hpp"
#include "shardboost/tree.hpp"

namespace shardboost::xgboost {

/// Calls `visit(node, codes)` for each categorical split that a tree lists.
template <class Visit>
void for_each_category_list(const Field& tree, const Visit& visit) {
  if (!tree.has("categories_nodes")) return;
  constexpr Index largest_code = Index{1} << 24;
  const Field nodes = tree["categories_nodes"];
  const Field all_codes = tree["categories"];
  Index end = 0;
  for (Index k = 0; k < nodes.size(); ++k) {
    const Index begin = tree["categories_segments"].at(k).integer(end, all_codes.size());
    end = begin + tree["categories_sizes"].at(k).integer(0, all_codes.size() - begin);
    std::vector<Index> codes;
    for (Index at = begin; at < end; ++at)
      codes.push_back(all_codes.at(at).integer(0, largest_code));
    visit(nodes.at(k).integer(0, tree["left_children"].size() - 1), std::move(codes));
  }
}

class TreeReader {
 public:
  /// `positions` has, for each feature and each of its codes, the place among its categories.
  /// Borrows the schema.
  TreeReader(const Schema& schema, std::vector<std::vector<std::int32_t>> positions)
      : schema_(schema), positions_(std::move(positions)) {}

  /// Multiplies the leaves by `weight`, and leaves out nodes that pruning has cut off.
  Tree read(const Field& tree, float weight);

 private:
  void list_categories(const std::vector<Index>& right_codes, TreeNode& node, Tree& tree);

  const Schema& schema_;
  std::vector<std::vector<std::int32_t>> positions_;
  Index listed_ = 0;
};

}  // namespace shardboost::xgboost
