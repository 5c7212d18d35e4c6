#pragma once

#include <cstdint>

#include "shardboost/runtime/buffer.hpp"
#include "tree/growth.hpp"

namespace shardboost {

/// Finds, for each symmetric tree, the one split that gains most over all nodes of a level. The
/// searches of the nodes write down what every cut gains, and this adds those up in node order.
class LevelSearch {
 public:
  /// Gives `growth` the memory that the searches write to.
  LevelSearch(Stream& stream, Index trees, Index features, Growth& growth);

  /// Offers the split to each node. The histograms of all must be in their slots.
  void apply(const Growth& growth);

 private:
  Stream& stream_;
  Index set_words_;
  Buffer<CutGains> gains_;
  Buffer<std::uint16_t> root_orders_;
  /// Each tree's best cut, and then what it sends left from each node.
  Buffer<std::uint64_t> totals_;
};

}  // namespace shardboost
