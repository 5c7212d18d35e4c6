#pragma once

#include <cstdint>
#include <vector>

#include "data/bin_map.hpp"
#include "model/walk.hpp"
#include "shardboost/model.hpp"

namespace shardboost {

/// The most distinct thresholds that a model can have on one feature: its bins must fit 16 bits.
inline constexpr int max_thresholds = (1 << 16) - 2;

/// A model's trees in terms of bins whose cuts are its own thresholds, and so lose nothing that it
/// asks about. A `Binner` of `map` turns rows into those bins.
struct BinnedTrees {
  /// Throws InputError past `max_thresholds`.
  explicit BinnedTrees(const Model& model);

  BinMap map;
  /// Node n of tree t is `branches[entries[t].root + n]`.
  std::vector<Branch> branches;
  std::vector<std::uint32_t> sets;
  std::vector<TreeEntry> entries;
  /// Whether all splits are on numeric features that are one byte wide.
  bool plain = true;

 private:
  class Thresholds;
  BinnedTrees(const Model& model, const Thresholds& thresholds);
  Branch categorical_split(const Tree& tree, const TreeNode& node, std::uint32_t left);
};

std::size_t count_nodes(const Model& model);

/// The most splits on the way from the root to a leaf.
int depth_of(const Tree& tree);

}  // namespace shardboost
