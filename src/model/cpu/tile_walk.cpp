#include "model/cpu/tile_walk.hpp"

#include <algorithm>
#include <array>

namespace shardboost::cpu {
namespace {

/// Rows take their steps in turn, which hides the latency of each.
template <bool Plain>
void walk_on(const BinnedForest forest, const std::uint32_t* starts, const std::uint8_t* states,
             int levels, float* sums) {
  constexpr int ways = 8;
  /// Few rows reach the bottom of a lopsided tree.
  constexpr int levels_between_checks = 4;
  for (Index row = 0; row < tile_rows; row += ways) {
    std::size_t nodes[ways];
    for (int k = 0; k < ways; ++k) nodes[k] = starts[states[row + k]];
    for (int level = 1; level <= levels; ++level) {
      for (int k = 0; k < ways; ++k) {
        const Branch& branch = forest.branches[nodes[k]];
        nodes[k] = branch.left + (forest.goes_left<Plain>(branch, row + k) ? 0 : 1);
      }
      if (level % levels_between_checks != 0 || levels - level < 2) continue;
      bool at_leaves = true;
      for (const std::size_t node : nodes) at_leaves &= forest.branches[node].left == node;
      if (at_leaves) break;
    }
    for (int k = 0; k < ways; ++k) sums[row + k] += forest.branches[nodes[k]].value();
  }
}

}  // namespace

TileWalk::Scratch::Scratch(Stream& stream, const TileWalk& walk)
    : tiles(stream, walk.batch_tiles_ * walk.tile_bytes_) {
  std::fill_n(tiles.data(), tiles.size(), 0);
}

TileWalk::TileWalk(const BinnedTrees& binned, LevelWalk level_walk)
    : binned_(binned),
      level_walk_(level_walk),
      plan_(binned.features.map, {{.pitch = tile_rows}, binned.branches.data(), binned.sets.data()},
            binned.entries, level_walk_ != nullptr),
      tile_bytes_((binned.features.map.planes + 1) * tile_rows) {
  // Planned levels are small, and want their tile in the first cache. The rest of a tree is large,
  // and wants many rows to repay fetching it.
  constexpr Index second_cache_share = Index{384} << 10;
  batch_tiles_ = plan_.walks ? std::clamp<Index>(second_cache_share / tile_bytes_, 1, 16) : 1;
}

void TileWalk::add(const RowBinner& binner, Range rows, Index more, Range trees, Sums sums,
                   Scratch& scratch) const {
  const Index tiles = divide_up(rows.size(), tile_rows);
  for (Index tile = 0; tile < tiles; ++tile) {
    const Index first = rows.begin + tile * tile_rows;
    const Index end = std::min(rows.end, first + tile_rows);
    binner.bin({first, end}, scratch.tiles.data() + tile * tile_bytes_, tile_rows,
               rows.end - end + more);
  }
  for (Index round_start = trees.begin; round_start < trees.end; round_start += sums.outputs) {
    for (int output = 0; output < sums.outputs; ++output) {
      for (Index tile = 0; tile < tiles; ++tile) {
        add_tree(round_start + output, scratch.tiles.data() + tile * tile_bytes_,
                 sums.values + output * sums.pitch + tile * tile_rows);
      }
    }
  }
}

void TileWalk::add_tree(Index index, const std::uint8_t* tile, float* sums) const {
  const PlannedTree& tree = plan_.trees[index];
  alignas(64) std::array<std::uint8_t, 2 * tile_rows> states;
  if (level_walk_ != nullptr) {
    level_walk_(plan_, tree, tile, sums, states.data());
  } else {
    states.fill(0);
  }
  if (tree.end == PlannedTree::End::leaves) return;

  const std::uint32_t* nodes = plan_.nodes.data() + tree.first;
  if (tree.end == PlannedTree::End::two_states) {
    for (Index row = 0; row < tile_rows; ++row) {
      sums[row] += bits_as<float>(nodes[states[row] + max_states * states[tile_rows + row]]);
    }
    return;
  }
  const BinnedForest forest{{tile, tile_rows}, binned_.branches.data(), binned_.sets.data()};
  const int levels = binned_.entries[index].depth - static_cast<int>(tree.levels);
  if (binned_.plain) {
    walk_on<true>(forest, nodes, states.data(), levels, sums);
  } else {
    walk_on<false>(forest, nodes, states.data(), levels, sums);
  }
}

}  // namespace shardboost::cpu
