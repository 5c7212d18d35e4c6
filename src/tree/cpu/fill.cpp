#include "tree/cpu/fill.hpp"

#include <algorithm>
#include <array>
#include <functional>
#include <utility>

#include "shardboost/runtime/vector_isa.hpp"

namespace shardboost::cpu {
namespace {

/// Enough rows to cover a trip to memory.
constexpr Index near_rows = 48;

/// One block of rows going into one stack.
struct Pass {
  const std::uint32_t* rows;
  Index count;
  /// The list goes on for this many entries, which may be more than `count`.
  Index listed;
  const std::uint8_t* bytes;
  Index stride;
  const GradientSum* gradients;
  /// The block's gradients in order, which its first pass gathers.
  GradientSum* gathered;
  /// What the pass fetches of each row of the next block, so that all passes keep memory busy.
  const std::uint8_t* later;
  Index later_stride;
};

template <int Lanes, bool Gather>
void add_rows(Pass pass, GradientSum* cells) {
  const auto add = [&](Index k) {
    const Index row = pass.rows[k];
    if constexpr (Gather) pass.gathered[k] = pass.gradients[row];
    const GradientSum gradient = pass.gathered[k];
    const std::uint8_t* bins = pass.bytes + row * pass.stride;
#pragma GCC unroll 16
    for (int lane = 0; lane < Lanes; ++lane) {
      (cells + lane)[std::size_t{bins[lane]} * tile_lanes] += gradient;
    }
  };
  const auto fetch_and_add = [&](Index k) {
    const Index near = pass.rows[k + near_rows];
    __builtin_prefetch(pass.bytes + near * pass.stride);
    if constexpr (Gather) __builtin_prefetch(pass.gradients + near);
    add(k);
  };
  Index k = 0;
  for (const Index end = pass.later ? std::min(pass.count, pass.listed - pass.count) : 0; k < end;
       ++k) {
    __builtin_prefetch(pass.later + pass.rows[k + pass.count] * pass.later_stride, 0, 2);
    fetch_and_add(k);
  }
  for (const Index end = std::min(pass.count, pass.listed - near_rows); k < end; ++k)
    fetch_and_add(k);
  for (; k < pass.count; ++k) add(k);
}

/// A loop for each even number of lanes.
template <bool Gather, int... Pairs>
constexpr auto row_loops(std::integer_sequence<int, Pairs...> /*pairs*/) {
  return std::array{add_rows<2 * Pairs + 2, Gather>...};
}

void add_pass(const Pass& pass, bool first, std::uint32_t lanes, GradientSum* cells) {
  constexpr auto pairs = std::make_integer_sequence<int, tile_lanes / 2>();
  static constexpr std::array table{row_loops<false>(pairs), row_loops<true>(pairs)};
  table[first ? 1 : 0][(lanes - 1) / 2](pass, cells);
}

/// Sums a stack's joint histogram over its lower digits for its first tile, and then over that
/// tile's digit for the others.
void unstack(Span<const Tile> tiles, Index height, GradientSum* joint, GradientSum* cells) {
  for (const Tile& tile : tiles) {
    height /= tile.height;
    for (Index bin = 0; bin < tile.height; ++bin, cells += tile_lanes) {
      GradientSum sums[tile_lanes] = {};
      for (Index rest = 0; rest < height; ++rest) {
        const GradientSum* from = joint + (bin * height + rest) * tile_lanes;
        for (int lane = 0; lane < tile_lanes; ++lane) sums[lane] += from[lane];
      }
      for (int lane = 0; lane < tile_lanes; ++lane) cells[lane] += sums[lane];
      if (bin == 0) continue;
      const Index size = height * tile_lanes;
      std::transform(joint, joint + size, joint + bin * size, joint, std::plus());
    }
  }
}

}  // namespace

void DenseFiller::fill_slab(const Tile* all_tiles, const TileRows& bytes, std::uint32_t slab,
                            NodeRows node, Sums slab_sums,
                            FunctionRef<void(std::uint32_t tile)> done) {
  const std::uint32_t first_stack = slab * TileRows::stacks_per_slab;
  const Span<const Stack> stacks(bytes.stacks + first_stack, bytes.stacks_in(slab));
  const std::uint8_t* slab_bytes = bytes.first_row(first_stack);
  const Index stride = bytes.stride(first_stack);
  for (const std::uint32_t row : node.rows.subspan(0, std::min(near_rows, node.rows.size()))) {
    __builtin_prefetch(slab_bytes + row * stride);
    __builtin_prefetch(node.gradients + row);
  }

  Index first = 0;
  do {
    const Index listed = node.rows.size() - first;
    for (Index k = 0; k < stacks.size(); ++k) {
      const Stack& stack = stacks[k];
      const Span<const Tile> tiles(all_tiles + stack.first_tile, stack.tiles);
      GradientSum* own =
          slab_sums.cells + (tiles[0].first_cell - all_tiles[stacks[0].first_tile].first_cell);
      GradientSum* sums = stack.tiles > 1 ? joint_[k] : own;
      if (first == 0 && sums != own) std::fill_n(sums, stack.height * tile_lanes, 0);
      if (first == 0 && slab_sums.fresh) {
        const Tile& last = tiles[stack.tiles - 1];
        std::fill_n(own, last.first_cell + last.cells() - tiles[0].first_cell, 0);
      }
      const std::uint8_t* later[] = {slab_bytes,
                                     reinterpret_cast<const std::uint8_t*>(node.gradients)};
      add_pass({.rows = node.rows.data() + first,
                .count = std::min(block_rows, listed),
                .listed = listed,
                .bytes = slab_bytes + k * tile_lanes,
                .stride = stride,
                .gradients = node.gradients,
                .gathered = gathered_,
                .later = k < 2 && stacks.size() > 1 ? later[k] : nullptr,
                .later_stride = k == 0 ? stride : Index{sizeof(GradientSum)}},
               k == 0, tiles[0].used_lanes, sums);
      if (listed > block_rows) continue;
      if (stack.tiles > 1) with_best_isa([&] { unstack(tiles, stack.height, sums, own); });
      for (std::uint32_t tile = 0; tile < stack.tiles; ++tile) done(stack.first_tile + tile);
    }
    first += block_rows;
  } while (first < node.rows.size());
}

void fill_wide_tile(const Growth& growth, const Tile& tile, NodeRows node, Sums sums) {
  GradientSum* cells = sums.cells;
  if (sums.fresh) std::fill_n(cells, tile.cells(), 0);
  const BinPlanes bins = growth.bins;
  const std::uint32_t plane = tile.planes[0];
  for (const std::uint32_t row : node.rows)
    cells[bins.bin(plane, true, row)] += node.gradients[row];
}

}  // namespace shardboost::cpu
