#include <vector>

#include "shardboost/model.hpp"

namespace shardboost {

std::vector<double> Model::importance(Importance kind) const {
  const bool of_gain = kind == Importance::gain || kind == Importance::total_gain;
  std::vector<double> splits(schema.features.size());
  std::vector<double> totals(schema.features.size());
  for (const Tree& tree : trees) {
    for (const TreeNode& node : tree.nodes) {
      if (node.is_leaf()) continue;
      splits[node.feature] += 1;
      totals[node.feature] += of_gain ? node.gain * scale * scale : node.cover;
    }
  }
  if (kind == Importance::weight) return splits;
  if (kind == Importance::gain || kind == Importance::cover) {
    for (std::size_t feature = 0; feature < totals.size(); ++feature) {
      if (splits[feature] > 0) totals[feature] /= splits[feature];
    }
  }
  return totals;
}

}  // namespace shardboost
