#pragma once

#include <cstdint>
#include <vector>

#include "data/bin_map.hpp"
#include "shardboost/runtime/config.hpp"
#include "tree/constraints.hpp"

namespace shardboost {

inline constexpr int tile_lanes = 16;
inline constexpr int max_tile_cells = tile_lanes * bins_in_a_byte;
static_assert(max_feature_bins <= max_tile_cells);

/// Part of a node's histogram: `height` rows of 16 cells.
///
/// A byte tile has up to 16 one-byte features, a lane each, and a row for each bin. In that
/// [bin][feature] order each GPU thread adds to a memory bank of its own, and a CPU searches all
/// lanes with one vector. A wide tile has the bins of one two-byte feature, one after another.
struct Tile {
  static constexpr std::int32_t no_feature = -1;

  std::uint32_t first_cell;
  std::uint32_t height;
  std::uint32_t used_lanes;
  /// The listed features that have their cells here.
  std::uint32_t first_listed;
  std::uint32_t listed_count;
  /// Each lane's plane in the binned matrix; a wide tile has only the first.
  std::uint32_t planes[tile_lanes];
  /// The feature that each lane is searched for: only one-byte numeric features are.
  std::int32_t features[tile_lanes];
  /// In a tile of sparse features, the bins that no entry adds to.
  std::uint8_t common_bins[tile_lanes];

  [[nodiscard]] SB_HOST_DEVICE std::uint32_t cells() const { return height * tile_lanes; }
};

/// A categorical or two-byte feature, which is searched on its own through a list of its bins.
struct ListedFeature {
  std::uint32_t feature;
  std::uint32_t bins;
  /// Bin b is in cell `first_cell + b * stride` of its tile.
  std::uint32_t tile;
  std::uint32_t first_cell;
  std::uint32_t stride;
};

/// What a split on a feature needs to know of it.
struct FeatureAccess {
  std::uint32_t plane;
  /// A categorical feature's place among a node's words of category sets.
  std::uint32_t first_set_word;
  /// Its tile's place among a node's splits, or its own if it is listed.
  std::uint32_t split;
  /// Bin b is in cell `first_cell + b * stride()` of a histogram.
  std::uint32_t first_cell;
  std::uint16_t bins;
  bool sparse;
  bool wide;
  bool categorical;
  /// Of its monotone constraint.
  std::int8_t direction;

  [[nodiscard]] SB_HOST_DEVICE std::uint32_t stride() const { return wide ? 1 : tile_lanes; }
};

/// Where each feature's bins are in a histogram. It is the same on every device, so that shards
/// can add their histograms word by word.
struct HistogramLayout {
  HistogramLayout(const BinMap& map, const FeatureConstraints& constraints);

  /// Byte tiles first, and among those the dense ones before those of sparse features.
  std::vector<Tile> tiles;
  std::uint32_t dense_tiles = 0;
  std::uint32_t byte_tiles = 0;
  std::vector<ListedFeature> listed;
  std::vector<FeatureAccess> features;
  /// The first cell of each sparse feature.
  std::vector<std::uint32_t> sparse_cells;
  std::uint32_t dense_cells = 0;
  std::uint32_t byte_cells = 0;
  std::uint32_t cells = 0;
  /// For each node; see Growth.
  std::uint32_t set_words = 0;
};

}  // namespace shardboost
