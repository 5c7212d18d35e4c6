#include "tree/histogram_layout.hpp"

#include <algorithm>
#include <functional>

#include "model/branch.hpp"
#include "shardboost/runtime/error.hpp"

namespace shardboost {
namespace {

constexpr std::uint32_t max_histogram_cells = 1U << 30;

void add_tile(HistogramLayout& layout, const BinMap& map, Span<const std::uint32_t> members) {
  const FeatureBins& largest = map.features[members[0]];
  const bool wide = largest.wide();
  Tile tile{};
  tile.first_cell = layout.cells;
  tile.height = static_cast<std::uint32_t>(divide_up(largest.count, wide ? tile_lanes : 1));
  tile.used_lanes = static_cast<std::uint32_t>(members.size());
  tile.first_listed = static_cast<std::uint32_t>(layout.listed.size());
  std::fill_n(tile.features, tile_lanes, Tile::no_feature);
  // Spare lanes repeat a feature, so that their bins too are within the tile.
  std::fill_n(tile.planes, tile_lanes, largest.plane);

  for (std::uint32_t lane = 0; lane < tile.used_lanes; ++lane) {
    const FeatureBins& bins = map.features[members[lane]];
    tile.planes[lane] = bins.plane;
    tile.common_bins[lane] = bins.common_bin;
    layout.features[members[lane]].first_cell = tile.first_cell + lane;
    if (bins.sparse) layout.sparse_cells[bins.plane] = tile.first_cell + lane;
    if (!wide && !bins.categorical) {
      tile.features[lane] = static_cast<std::int32_t>(members[lane]);
      layout.features[members[lane]].split = static_cast<std::uint32_t>(layout.tiles.size());
      continue;
    }
    layout.features[members[lane]].split =
        layout.byte_tiles + static_cast<std::uint32_t>(layout.listed.size());
    layout.listed.push_back({.feature = members[lane],
                             .bins = static_cast<std::uint32_t>(bins.count),
                             .tile = static_cast<std::uint32_t>(layout.tiles.size()),
                             .first_cell = lane,
                             .stride = wide ? 1U : tile_lanes});
    ++tile.listed_count;
  }
  if (layout.cells > max_histogram_cells - tile.cells()) {
    throw InputError("one node's histogram would take over 8 GiB; lower max_bin or drop columns");
  }
  layout.cells += tile.cells();
  layout.tiles.push_back(tile);
}

void add_byte_tiles(HistogramLayout& layout, const BinMap& map, Span<std::uint32_t> features) {
  // Features of like size share a tile, since a tile is as high as its largest.
  std::ranges::stable_sort(features, std::greater(),
                           [&](std::uint32_t feature) { return map.features[feature].count; });
  for (Index first = 0; first < features.size(); first += tile_lanes) {
    add_tile(layout, map,
             features.subspan(first, std::min<Index>(tile_lanes, features.size() - first)));
  }
}

}  // namespace

HistogramLayout::HistogramLayout(const BinMap& map, const FeatureConstraints& constraints)
    : sparse_cells(map.sparse_features) {
  std::vector<std::uint32_t> dense;
  std::vector<std::uint32_t> sparse;
  std::vector<std::uint32_t> wide;
  for (const FeatureBins& bins : map.features) {
    (bins.wide()   ? wide
     : bins.sparse ? sparse
                   : dense)
        .push_back(static_cast<std::uint32_t>(features.size()));
    features.push_back({.plane = static_cast<std::uint32_t>(bins.plane),
                        .first_set_word = set_words,
                        .split = 0,
                        .first_cell = 0,
                        .bins = static_cast<std::uint16_t>(bins.count),
                        .sparse = bins.sparse,
                        .wide = bins.wide(),
                        .categorical = bins.categorical,
                        .direction = constraints.directions[features.size()]});
    if (bins.categorical) set_words += set_words_for(bins.count);
  }

  set_words += constraints.group_words;

  dense_tiles = static_cast<std::uint32_t>(divide_up(std::ssize(dense), tile_lanes));
  byte_tiles = dense_tiles + static_cast<std::uint32_t>(divide_up(std::ssize(sparse), tile_lanes));
  add_byte_tiles(*this, map, dense);
  dense_cells = cells;
  add_byte_tiles(*this, map, sparse);
  byte_cells = cells;
  for (const std::uint32_t& feature : wide) add_tile(*this, map, {&feature, 1});
}

}  // namespace shardboost
