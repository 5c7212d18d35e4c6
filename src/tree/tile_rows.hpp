#pragma once

#include <cstdint>
#include <vector>

#include "tree/growth.hpp"

namespace shardboost {

/// Neighbouring dense tiles that are filled as one. A lane's byte has each tile's bin as a digit,
/// the first tile's the highest, so one addition to a joint histogram serves them all.
struct Stack {
  std::uint32_t first_tile;
  std::uint32_t tiles;
  /// The product of theirs.
  std::uint32_t height;
};

/// Divides the dense tiles into stacks: of one each, unless low ones may be `joined`.
std::vector<Stack> stack_tiles(const HistogramLayout& layout, bool joined);

/// A second copy of the dense one-byte features, for histograms: 16 bytes for each row and stack.
/// Neighbouring stacks form a slab and keep a row's bytes together, so that one fetch serves them
/// all.
struct TileRows {
  /// A cache line's worth, which is also what a GPU fetches from its memory at once.
  static constexpr std::uint32_t stacks_per_slab = 4;

  std::uint8_t* bytes;
  Index rows;
  const Stack* stacks;
  std::uint32_t stack_count;

  /// Three stacks take the room of four, so that no row straddles two lines.
  SB_HOST_DEVICE static Index row_bytes(Index stacks) {
    return (stacks % stacks_per_slab == 3 ? stacks + 1 : stacks) * tile_lanes;
  }

  [[nodiscard]] SB_HOST_DEVICE std::uint32_t slabs() const {
    return static_cast<std::uint32_t>(divide_up(stack_count, stacks_per_slab));
  }
  [[nodiscard]] SB_HOST_DEVICE std::uint32_t stacks_in(std::uint32_t slab) const {
    return exact::min(std::uint32_t{stacks_per_slab}, stack_count - slab * stacks_per_slab);
  }
  /// Bytes from one row of a stack to the next.
  [[nodiscard]] SB_HOST_DEVICE Index stride(std::uint32_t stack) const {
    return row_bytes(stacks_in(stack / stacks_per_slab));
  }
  [[nodiscard]] SB_HOST_DEVICE std::uint8_t* first_row(std::uint32_t stack) const {
    const std::uint32_t within = stack % stacks_per_slab;
    return bytes + (Index{stack - within} * rows + within) * tile_lanes;
  }
};

/// Fills `rows` from the planes. All pointers are to the memory of the stream's device.
void pack_tile_rows(Stream& stream, BinPlanes planes, const Tile* tiles, TileRows rows);

}  // namespace shardboost
