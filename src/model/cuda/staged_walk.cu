#include <cuda_runtime.h>

#include <cstdint>

#include "model/device_walk.hpp"
#include "shardboost/runtime/detail/chained_launch.cuh"

namespace shardboost {
namespace {

/// A thread walks the rows of one word of each plane, and so has its own bank of shared memory,
/// whichever planes the threads of its warp ask about.
constexpr int rows_in_a_word = sizeof(std::uint32_t);
constexpr int words = 128;
constexpr int tile_rows = words * rows_in_a_word;
/// A walk is a long chain of waits, so several teams take a tree each through the same tile. There
/// is then a thread for each row, which adds their leaves in order.
constexpr int teams = rows_in_a_word;
constexpr int leaf_bytes = teams * tile_rows * sizeof(float);
/// What the oldest supported GPUs allow a block.
constexpr int most_tile_bytes = (64 << 10) - leaf_bytes;

/// A block takes a tile of rows through the trees of one output.
template <bool Plain>
__global__ void __launch_bounds__(tile_rows) add_tile(Walk walk, int planes) {
  extern __shared__ std::uint32_t tile[];
  __shared__ __align__(16) float leaves[teams][tile_rows];
  detail::join_chain();
  const Index output = blockIdx.x % walk.outputs;
  const Index first_row = blockIdx.x / walk.outputs * tile_rows;
  const int team = threadIdx.x / words;
  const int word = threadIdx.x % words;

  // What lies past the last row may be no bin of the feature.
  const Index word_row = first_row + word * rows_in_a_word;
  const Index present = min(Index{rows_in_a_word}, walk.rows - word_row);
  for (int plane = team; plane < planes; plane += teams) {
    const auto* bins =
        reinterpret_cast<const std::uint32_t*>(walk.forest.bins.plane(plane) + word_row);
    tile[plane * words + word] = present > 0 ? *bins & ~0U >> 8 * (rows_in_a_word - present) : 0;
  }
  BinnedForest forest = walk.forest;
  forest.bins = {reinterpret_cast<const std::uint8_t*>(tile + word), tile_rows};

  const Index own_row = first_row + threadIdx.x;
  float* const margin = walk.margins + output * walk.pitch + own_row;
  float sum = own_row < walk.rows ? *margin : 0;
  for (Index round = 0; round < walk.rounds; round += teams) {
    // Unlike zero, minus zero leaves every value as it is.
    float values[rows_in_a_word] = {-0.F, -0.F, -0.F, -0.F};
    const TreeEntry tree = walk.trees[min(round + team, walk.rounds - 1) * walk.outputs + output];
    __syncthreads();
    if (round + team < walk.rounds) {
      forest.add_leaves<rows_in_a_word, Plain>(tree.root, tree.depth, 0, values);
    }
    reinterpret_cast<float4*>(leaves[team])[word] = {values[0], values[1], values[2], values[3]};
    __syncthreads();
    for (int k = 0; k < teams; ++k) sum += leaves[k][threadIdx.x];
  }
  if (own_row < walk.rows) *margin = sum;
}

template <bool Plain>
void launch(Stream& stream, const Walk& walk, int planes) {
  detail::check_cuda(
      cudaFuncSetAttribute(add_tile<Plain>, cudaFuncAttributeMaxDynamicSharedMemorySize,
                           most_tile_bytes),
      "set up a kernel");
  const detail::LaunchShape shape{
      .blocks = static_cast<unsigned>(divide_up(walk.rows, tile_rows) * walk.outputs),
      .threads = tile_rows,
      .shared_bytes = static_cast<std::size_t>(planes) * tile_rows};
  detail::launch_chained<add_tile<Plain>>(stream, shape, walk, planes);
}

}  // namespace

bool add_trees_staged(Stream& stream, const Walk& walk, int planes) {
  if (planes > most_tile_bytes / tile_rows) return false;
  (walk.plain ? launch<true> : launch<false>)(stream, walk, planes);
  return true;
}

}  // namespace shardboost
