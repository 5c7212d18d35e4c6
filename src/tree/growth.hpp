#pragma once

#include <cstdint>

#include "data/atomics.hpp"
#include "model/branch.hpp"
#include "tree/histogram_layout.hpp"
#include "tree/split.hpp"

/// The state of a wave of trees that grow together, level by level. All of it is in device memory,
/// so that a GPU goes from one level to the next without its host.
namespace shardboost {

inline constexpr std::uint32_t no_node = ~0U;

/// A run of the row list, which holds the rows of every node of a level.
struct RowRun {
  std::uint32_t begin;
  std::uint32_t count;
};

struct Node {
  GradientSum sum;
  /// Follows from the path to the node, and seeds its sample of features.
  std::uint64_t key;
  /// The `Candidate::rank` of the best split that has been offered.
  std::uint64_t best;
  /// This shard's rows.
  RowRun rows;
  ValueRange range;
  /// Over all shards, where rows are counted.
  std::int32_t global_rows;
  /// Under a budget of leaves: the first place in the order of its tree's splits that its own, or
  /// once it is split its children's, can have.
  std::uint32_t turn;
  /// In the wave.
  std::uint32_t tree;
  std::uint32_t depth;
  /// The slot that has its histogram, while histograms are kept.
  std::uint32_t slot;
  /// For the model: in real units, and the feature only if the node is split.
  std::uint32_t feature;
  float gain;
  float cover;

  [[nodiscard]] SB_HOST_DEVICE Tally tally() const { return {sum, global_rows}; }
};

/// A pass over one node's rows.
struct RowWork {
  RowRun rows;
  /// The rows of all earlier entries of its list, by which kernels share the work out.
  /// One more entry ends the list, and has only this.
  std::uint32_t rows_before;
  std::uint32_t tree;
};

/// Builds one node's histogram from its rows, and its sibling's by subtracting that from their
/// parent's, in the parent's slot.
struct HistogramJob {
  RowWork work;
  std::uint32_t built;
  /// `no_node` if the parent's histogram was not kept.
  std::uint32_t derived;
  std::uint32_t parent_slot;
  std::uint32_t unused;
};

/// Sends a split node's rows left, to the front of its run, or right, to the back.
struct Route {
  Branch branch;
  RowWork work;
};

/// The rows that a route has sent each way, in one word so that one atomic addition claims both.
struct RouteCounts {
  SB_HOST_DEVICE static std::uint64_t pack(std::uint32_t left, std::uint32_t right) {
    return std::uint64_t{right} << 32 | left;
  }
  SB_HOST_DEVICE static std::uint32_t left(std::uint64_t counts) {
    return static_cast<std::uint32_t>(counts);
  }
  SB_HOST_DEVICE static std::uint32_t right(std::uint64_t counts) {
    return static_cast<std::uint32_t>(counts >> 32);
  }
};

struct Level {
  /// The newest nodes. Those of earlier levels and waves come before them.
  std::uint32_t first_node;
  std::uint32_t nodes;
  std::uint32_t jobs;
  std::uint32_t routes;
};

/// What kernels see of a wave.
struct Growth {
  /// Rows of this shard, and trees of this wave.
  Index rows = 0;
  Index trees = 0;
  int depth = 0;
  /// What the trees need between them.
  TreeShape shape = {};
  /// `pitch` for each tree. A row that is not in a tree's sample has 0.
  const GradientSum* gradients = nullptr;
  Index pitch = 0;
  const TreeRules* rules = nullptr;
  BinPlanes bins = {};
  SparseBins sparse = {};

  const Tile* tiles = nullptr;
  const ListedFeature* listed = nullptr;
  const FeatureAccess* features = nullptr;
  const std::uint32_t* sparse_cells = nullptr;
  std::uint32_t tile_count = 0;
  std::uint32_t dense_tiles = 0;
  std::uint32_t byte_tiles = 0;
  std::uint32_t listed_count = 0;
  /// In the dense tiles, in the byte tiles, and in all.
  std::uint32_t dense_cells = 0;
  std::uint32_t byte_cells = 0;
  std::uint32_t histogram_cells = 0;
  std::uint32_t set_words = 0;
  /// See FeatureConstraints.
  const std::uint32_t* feature_groups = nullptr;
  std::uint32_t group_words = 0;

  Level* level = nullptr;
  Node* nodes = nullptr;
  Branch* branches = nullptr;
  /// `set_words` for each node: for each categorical feature, the bins that its best split sends
  /// left; and last, the groups of interacting features that its path has stayed within.
  std::uint32_t* sets = nullptr;
  HistogramJob* jobs = nullptr;
  Route* routes = nullptr;
  /// `RouteCounts` for each tree's root, zero between waves, and for each route.
  std::uint64_t* listed_rows = nullptr;
  std::uint64_t* route_counts = nullptr;
  /// For each node of the level, the best split of each byte tile and of each listed feature.
  Split* splits = nullptr;
  /// Room for `slots` histograms.
  GradientSum* histograms = nullptr;
  Index slots = 0;
  /// If rows are counted, the same again with each cell's rows for its hessian.
  GradientSum* row_counts = nullptr;
  /// For symmetric trees, both laid out like histograms. For each node of the level, what the cut
  /// after each bin gains; a categorical feature has there the cut after that position in its
  /// order. The CPU's kernels add up a level's nodes themselves, and write once for each tree.
  CutGains* gains = nullptr;
  /// For each tree, the position from 1 that its root gave each category, or 0 for none. In place
  /// of the missing bin's is how many have one.
  std::uint16_t* root_orders = nullptr;
  /// The level's row list, and the next one's.
  std::uint32_t* row_list = nullptr;
  std::uint32_t* next_row_list = nullptr;

  [[nodiscard]] SB_HOST_DEVICE std::uint32_t splits_per_node() const {
    return byte_tiles + listed_count;
  }
  [[nodiscard]] SB_HOST_DEVICE Split* splits_of(std::uint32_t node) const {
    return splits + Index{node - level->first_node} * splits_per_node();
  }
  /// Any number of threads may offer splits of one node at once, each for features of its own.
  SB_HOST_DEVICE void offer(std::uint32_t node, Split* place, const Split& split) const {
    *place = split;
    atomic_max(nodes[node].best, split.candidate.rank());
  }
  [[nodiscard]] SB_HOST_DEVICE GradientSum* cells(Index slot, const Tile& tile) const {
    return histograms + slot * histogram_cells + tile.first_cell;
  }
  [[nodiscard]] SB_HOST_DEVICE std::uint32_t cell_of(std::uint32_t entry) const {
    return sparse_cells[Entry::feature(entry)] + Entry::bin(entry) * tile_lanes;
  }
  /// What a node's cells of any one feature add up to.
  [[nodiscard]] SB_HOST_DEVICE GradientSum total_of(std::uint32_t node) const {
    return histograms == row_counts ? pack(0, nodes[node].global_rows) : nodes[node].sum;
  }
  /// Null unless rows are counted.
  [[nodiscard]] SB_HOST_DEVICE const GradientSum* counts(Index slot, Index cell) const {
    return row_counts != nullptr ? row_counts + slot * histogram_cells + cell : nullptr;
  }
  [[nodiscard]] SB_HOST_DEVICE Index first_cell(const ListedFeature& feature) const {
    return tiles[feature.tile].first_cell + feature.first_cell;
  }
  [[nodiscard]] SB_HOST_DEVICE CutGains* gains_of(std::uint32_t node) const {
    return gains + Index{node - level->first_node} * histogram_cells;
  }
  [[nodiscard]] SB_HOST_DEVICE std::uint16_t* root_order(Index tree, std::uint32_t feature) const {
    return root_orders + tree * histogram_cells + features[feature].first_cell;
  }
  [[nodiscard]] SB_HOST_DEVICE std::uint32_t* open_groups(std::uint32_t node) const {
    return sets + (Index{node} + 1) * set_words - group_words;
  }
  /// A word of `open_groups` for the children of a split on `feature`. A root has all bits set.
  [[nodiscard]] SB_HOST_DEVICE std::uint32_t groups_left_open(std::uint32_t node, Index feature,
                                                              std::uint32_t word) const {
    const std::uint32_t open = open_groups(node)[word];
    const std::uint32_t own = feature_groups[feature * group_words + word];
    return word + 1 < group_words || open == ~0U || open == own ? open & own : 0;
  }
  [[nodiscard]] SB_HOST_DEVICE std::uint32_t first_set_word(std::uint32_t node,
                                                            std::uint32_t feature) const {
    return node * set_words + features[feature].first_set_word;
  }
  [[nodiscard]] SB_HOST_DEVICE bool may_use(std::uint32_t node, std::int32_t feature) const {
    return may_use(rules[nodes[node].tree], node, nodes[node].key, feature);
  }
  /// The same for a caller that has loaded the tree's rules and the node's key.
  [[nodiscard]] SB_HOST_DEVICE bool may_use(const TreeRules& tree, std::uint32_t node,
                                            std::uint64_t node_key, std::int32_t feature) const {
    if (feature == Tile::no_feature) return false;
    std::uint32_t shared_groups = group_words == 0 ? 1 : 0;
    for (std::uint32_t word = 0; word < group_words; ++word) {
      shared_groups |= groups_left_open(node, feature, word);
    }
    return shared_groups != 0 && tree.feature_sample.contains(feature, tree.key, depth, node_key);
  }
  [[nodiscard]] SB_HOST_DEVICE float direction(std::int32_t feature) const {
    return shape.constrained && feature != Tile::no_feature ? features[feature].direction : 0.F;
  }
  [[nodiscard]] SB_HOST_DEVICE BinnedForest forest() const {
    return {bins, branches, sets, sparse};
  }
};

}  // namespace shardboost
