#pragma once

#include <cstdint>
#include <vector>

#include "data/bin_map.hpp"
#include "model/walk.hpp"
#include "shardboost/model.hpp"

namespace shardboost {

/// The most distinct thresholds that a model can have on one feature: its bins must fit 16 bits.
inline constexpr int max_thresholds = (1 << 16) - 2;

/// The features that a model's trees ask about, with its own thresholds as their cuts, so that bins
/// lose nothing that it asks. There is always one, for leaves to read.
struct UsedFeatures {
  static constexpr std::int32_t unused = -1;

  /// For each of the schema's features, its place in `map`.
  std::vector<std::int32_t> places;
  BinMap map;
};

/// A model's trees in terms of bins. A `RowBinner` of `features` turns rows into those bins.
struct BinnedTrees {
  /// Throws InputError past `max_thresholds`.
  explicit BinnedTrees(const Model& model);

  UsedFeatures features;
  /// Node n of tree t is `branches[entries[t].root + n]`.
  std::vector<Branch> branches;
  /// Padded, since the spare rows of a last tile have any bins at all.
  std::vector<std::uint32_t> sets;
  std::vector<TreeEntry> entries;
  /// Whether all splits are on numeric features that are one byte wide.
  bool plain = true;
  /// In nodes.
  Index largest_tree = 0;

 private:
  class Thresholds;
  BinnedTrees(const Model& model, const Thresholds& thresholds);
  Branch categorical_split(const Tree& tree, const TreeNode& node, std::uint32_t left);
};

std::size_t count_nodes(const Model& model);

/// For each of the schema's features, whether a split is on it.
std::vector<bool> find_split_features(const Model& model);

/// The most splits on the way from the root to a leaf.
int depth_of(const Tree& tree);

}  // namespace shardboost
