#include "tree/tile_rows.hpp"

#include "shardboost/runtime/launch.hpp"

namespace shardboost {
namespace {

struct alignas(tile_lanes) TileRow {
  std::uint8_t bins[tile_lanes];
};

/// A step takes `Rows` rows of one stack.
template <int Rows>
struct PackTileRows {
  BinPlanes planes;
  const Tile* tiles;
  TileRows rows;

  SB_HOST_DEVICE auto operator()(Index batch) const {
    const auto index = static_cast<std::uint32_t>(batch);
    return [*this, stack = rows.stacks[index], out = rows.first_row(index),
            stride = rows.stride(index)](Index step) {
      const Index first = step * Rows;
      // Planes are padded to whole cache lines.
      std::uint8_t joint[tile_lanes][Rows] = {};
      for (const Tile& tile : Span(tiles + stack.first_tile, stack.tiles)) {
        const auto height = static_cast<std::uint8_t>(tile.height);
        for (int lane = 0; lane < tile_lanes; ++lane) {
          const std::uint8_t* bins = planes.plane(tile.planes[lane]) + first;
          for (int k = 0; k < Rows; ++k) joint[lane][k] = joint[lane][k] * height + bins[k];
        }
      }
      TileRow packed[Rows];
      for (int k = 0; k < Rows; ++k) {
        for (int lane = 0; lane < tile_lanes; ++lane) packed[k].bins[lane] = joint[lane][k];
      }
      for (int k = 0; k < Rows && first + k < rows.rows; ++k) {
        *reinterpret_cast<TileRow*>(out + (first + k) * stride) = packed[k];
      }
    };
  }
};

}  // namespace

std::vector<Stack> stack_tiles(const HistogramLayout& layout, bool joined) {
  std::vector<Stack> stacks;
  for (std::uint32_t tile = 0; tile < layout.dense_tiles; ++tile) {
    const std::uint32_t height = layout.tiles[tile].height;
    // A tile of height 1, of categories that no row has, would let a stack outgrow its memory.
    if (joined && tile > 0 && height > 1 && stacks.back().height * height <= bins_in_a_byte) {
      ++stacks.back().tiles;
      stacks.back().height *= height;
    } else {
      stacks.push_back({tile, 1, height});
    }
  }
  return stacks;
}

void pack_tile_rows(Stream& stream, BinPlanes planes, const Tile* tiles, TileRows rows) {
  constexpr int line = 64;
  if (stream.device().is_gpu()) {
    for_each(stream, {rows.stack_count, rows.rows}, PackTileRows<1>{planes, tiles, rows});
  } else {
    for_each(stream, {rows.stack_count, divide_up(rows.rows, line), 128},
             PackTileRows<line>{planes, tiles, rows});
  }
}

}  // namespace shardboost
