#pragma once

#include <algorithm>

#include "shardboost/tree.hpp"

namespace shardboost {

/// The part of a split's cover that goes to one child; half, if neither has any.
inline double cover_share(const TreeNode& child, const TreeNode& sibling) {
  const double own = std::max(child.cover, 0.0F);
  const double both = own + std::max(sibling.cover, 0.0F);
  return both > 0 ? own / both : 0.5;
}

}  // namespace shardboost
