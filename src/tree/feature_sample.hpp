#pragma once

#include <algorithm>
#include <cstdint>

#include "data/random.hpp"
#include "shardboost/parameters.hpp"

namespace shardboost {

/// Which features a node may split on. The tree's sample, the level's within it and the node's
/// within that have exact sizes, yet need no memory: each is the front of a random permutation.
class FeatureSample {
 public:
  FeatureSample() = default;
  FeatureSample(const Parameters& parameters, std::uint32_t features)
      : all_(features),
        by_tree_(share(all_, parameters.colsample_bytree)),
        by_level_(share(by_tree_, parameters.colsample_bylevel)),
        by_node_(share(by_level_, parameters.colsample_bynode)) {}

  [[nodiscard]] SB_HOST_DEVICE bool contains(std::uint32_t feature, std::uint64_t tree_key,
                                             int depth, std::uint64_t node_key) const {
    return by_node_ == all_ ||
           (keeps(feature, tree_key, all_, by_tree_) &&
            keeps(feature, random::derive(~tree_key, depth), by_tree_, by_level_) &&
            keeps(feature, random::mix(node_key), by_level_, by_node_));
  }

 private:
  static std::uint32_t share(std::uint32_t count, double fraction) {
    constexpr double slack = 1e-9;  // So that 0.29 of 100 is 29.
    return std::max(1U, static_cast<std::uint32_t>(count * fraction + slack));
  }

  /// Replaces `position` by its position among the `kept`.
  SB_HOST_DEVICE static bool keeps(std::uint32_t& position, std::uint64_t key, std::uint32_t count,
                                   std::uint32_t kept) {
    if (kept < count) position = random::permute(key, position, count);
    return position < kept;
  }

  std::uint32_t all_;
  std::uint32_t by_tree_;
  std::uint32_t by_level_;
  std::uint32_t by_node_;
};

}  // namespace shardboost
