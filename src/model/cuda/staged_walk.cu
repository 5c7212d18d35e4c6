#include <cuda_runtime.h>

#include <cstdint>

#include "model/device_walk.hpp"
#include "shardboost/runtime/detail/chained_launch.cuh"

namespace shardboost {
namespace {

constexpr int threads = 128;
/// A thread has one word of each plane, and so its own bank of shared memory, whichever planes the
/// threads of its warp ask about.
constexpr int rows_per_thread = sizeof(std::uint32_t);
constexpr int tile_rows = threads * rows_per_thread;
constexpr int most_shared_bytes = 48 << 10;

/// A block takes a tile of rows through the trees of one output.
template <bool Plain>
__global__ void __launch_bounds__(threads) add_tile(Walk walk, int planes) {
  extern __shared__ std::uint32_t tile[];
  detail::join_chain();
  const Index output = blockIdx.x % walk.outputs;
  const Index row = blockIdx.x / walk.outputs * tile_rows + threadIdx.x * rows_per_thread;
  const Index rows = min(Index{rows_per_thread}, walk.rows - row);
  if (rows <= 0) return;

  // What lies past the last row may be no bin of the feature.
  const std::uint32_t present = ~0U >> 8 * (rows_per_thread - rows);
  for (int plane = 0; plane < planes; ++plane) {
    tile[plane * threads + threadIdx.x] =
        present & *reinterpret_cast<const std::uint32_t*>(walk.forest.bins.plane(plane) + row);
  }
  BinnedForest forest = walk.forest;
  forest.bins = {reinterpret_cast<const std::uint8_t*>(tile + threadIdx.x), tile_rows};

  float* margins = walk.margins + output * walk.pitch + row;
  float sums[rows_per_thread];
  for (int k = 0; k < rows_per_thread; ++k) sums[k] = k < rows ? margins[k] : 0;
  for (Index round = 0; round < walk.rounds; ++round) {
    const TreeEntry tree = walk.trees[round * walk.outputs + output];
    forest.add_leaves<rows_per_thread, Plain>(tree.root, tree.depth, 0, sums);
  }
  for (int k = 0; k < rows_per_thread; ++k) {
    if (k < rows) margins[k] = sums[k];
  }
}

}  // namespace

bool add_trees_staged(Stream& stream, const Walk& walk, int planes) {
  if (planes > most_shared_bytes / tile_rows) return false;
  const detail::LaunchShape shape{
      .blocks = static_cast<unsigned>(divide_up(walk.rows, tile_rows) * walk.outputs),
      .threads = threads,
      .shared_bytes = static_cast<std::size_t>(planes) * tile_rows};
  if (walk.plain) {
    detail::launch_chained<add_tile<true>>(stream, shape, walk, planes);
  } else {
    detail::launch_chained<add_tile<false>>(stream, shape, walk, planes);
  }
  return true;
}

}  // namespace shardboost
