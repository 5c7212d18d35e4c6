#pragma once

#include <cstdint>
#include <vector>

#include "shardboost/parameters.hpp"
#include "shardboost/schema.hpp"

namespace shardboost {

/// The monotone and interaction constraints, by the features' positions.
struct FeatureConstraints {
  /// Throws InputError for a feature that is absent or cannot have its constraint.
  FeatureConstraints(const Parameters& parameters, const Schema& schema);

  /// For each feature: 1, -1, or 0 if it is free.
  std::vector<std::int8_t> directions;
  /// A path from a root may use the features of any one group; a feature that is listed in none is
  /// a group of its own. Each feature has `group_words` words. The last is 1 + its position if it
  /// is in no group, and else 0; the bits of the others name the groups that it is in.
  std::vector<std::uint32_t> groups;
  /// 0 if all features may interact.
  std::uint32_t group_words = 0;
};

}  // namespace shardboost
