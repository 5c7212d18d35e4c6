#include "tree/histogram_layout.hpp"

#include <algorithm>

#include "model/branch.hpp"

namespace shardboost {
namespace {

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
  layout.cells += tile.cells();
  layout.tiles.push_back(tile);
}

}  // namespace

HistogramLayout::HistogramLayout(const BinMap& map, const FeatureConstraints& constraints) {
  std::vector<std::uint32_t> narrow;
  std::vector<std::uint32_t> wide;
  for (const FeatureBins& bins : map.features) {
    (bins.wide() ? wide : narrow).push_back(static_cast<std::uint32_t>(features.size()));
    features.push_back({.plane = static_cast<std::uint32_t>(bins.plane),
                        .first_set_word = set_words,
                        .split = 0,
                        .wide = bins.wide(),
                        .categorical = bins.categorical,
                        .direction = constraints.directions[features.size()]});
    if (bins.categorical) set_words += set_words_for(bins.count);
  }

  set_words += constraints.group_words;

  // Features of like size share a tile, since a tile is as high as its largest.
  std::stable_sort(narrow.begin(), narrow.end(), [&](std::uint32_t a, std::uint32_t b) {
    return map.features[a].count > map.features[b].count;
  });
  byte_tiles = static_cast<std::uint32_t>(divide_up(std::ssize(narrow), tile_lanes));
  for (Index first = 0; first < std::ssize(narrow); first += tile_lanes) {
    add_tile(*this, map, {&narrow[first], std::min<Index>(tile_lanes, std::ssize(narrow) - first)});
  }

  byte_cells = cells;
  for (const std::uint32_t& feature : wide) add_tile(*this, map, {&feature, 1});
}

}  // namespace shardboost
