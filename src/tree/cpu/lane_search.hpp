#pragma once

#include <array>

#include "tree/cpu/tile_view.hpp"

/// Searches the numeric features of a byte tile, all 16 lanes with one run of vector instructions.
namespace shardboost::cpu {

/// Offers the node the tile's best split, unless it has a better one.
void search_lanes(const Growth& growth, const TileView& view);

/// All bits of a lane that may be used, and none of the others.
using LaneMasks = std::array<std::uint32_t, tile_lanes>;

/// Adds what each cut gains to `sums`, which are laid out like the tile.
void add_lane_gains(const Growth& growth, const TileView& view, const LaneMasks& usable,
                    CutGains* sums);

}  // namespace shardboost::cpu
