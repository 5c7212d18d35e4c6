#include <cuda_runtime.h>

#include <cstdint>

#include "model/device_trees.hpp"
#include "shardboost/runtime/detail/chained_launch.cuh"

namespace shardboost {
namespace {

constexpr int block_threads = 512;
/// A thread walks the rows of one word of each plane, and so has its own bank of shared memory,
/// whichever planes the threads of its warp ask about.
constexpr int rows_in_a_word = sizeof(std::uint32_t);
/// What the oldest supported GPUs allow a block, less the room for leaves.
constexpr int most_tile_bytes = (64 << 10) - block_threads * rows_in_a_word * sizeof(float);

/// A walk is a long chain of waits, so several teams of threads take a tree each through the same
/// tile of rows. A thread for each row then adds their leaves in order.
template <bool Staged>
struct Tile {
  /// Rows too long for shared memory come few at a time, so more teams share fewer of them.
  static constexpr int words = Staged ? 128 : 32;
  static constexpr int rows = words * rows_in_a_word;
  static constexpr int teams = block_threads / words;
};

/// A block takes a tile through the trees of one output.
template <bool Plain, bool Staged>
__global__ void __launch_bounds__(block_threads)
    sum_tile(Walk walk, const float* intercepts, int planes) {
  using Shape = Tile<Staged>;
  extern __shared__ std::uint32_t staged[];
  __shared__ __align__(16) float leaves[Shape::teams][Shape::rows];
  detail::join_chain();
  const Index output = blockIdx.x % walk.outputs;
  const Index first_row = blockIdx.x / walk.outputs * Shape::rows;
  const int team = threadIdx.x / Shape::words;
  const int word = threadIdx.x % Shape::words;

  BinnedForest forest = walk.forest;
  const Index word_row = first_row + word * rows_in_a_word;
  forest.bins.bytes += word_row < walk.rows ? word_row : 0;
  if constexpr (Staged) {
    for (int plane = team; plane < planes; plane += Shape::teams) {
      staged[plane * Shape::words + word] =
          *reinterpret_cast<const std::uint32_t*>(forest.bins.plane(plane));
    }
    forest.bins = {reinterpret_cast<const std::uint8_t*>(staged + word), Shape::rows};
  }

  float sum = intercepts[output];
  for (Index round = 0; round < walk.rounds; round += Shape::teams) {
    // Unlike zero, minus zero leaves every value as it is.
    float values[rows_in_a_word] = {-0.F, -0.F, -0.F, -0.F};
    const TreeEntry tree = walk.trees[min(round + team, walk.rounds - 1) * walk.outputs + output];
    __syncthreads();
    if (round + team < walk.rounds) {
      forest.add_leaves<rows_in_a_word, Plain>(tree.root, tree.depth, 0, values);
    }
    reinterpret_cast<float4*>(leaves[team])[word] = {values[0], values[1], values[2], values[3]};
    __syncthreads();
    if (threadIdx.x >= Shape::rows) continue;
    for (int k = 0; k < Shape::teams; ++k) sum += leaves[k][threadIdx.x];
  }
  const Index own_row = first_row + threadIdx.x;
  if (threadIdx.x < Shape::rows && own_row < walk.rows) {
    walk.margins[output * walk.pitch + own_row] = sum;
  }
}

template <bool Plain, bool Staged>
void launch_tiles(Stream& stream, const Walk& walk, const float* intercepts, int planes) {
  constexpr int tile_rows = Tile<Staged>::rows;
  if constexpr (Staged) {
    detail::check_cuda(
        cudaFuncSetAttribute(sum_tile<Plain, Staged>, cudaFuncAttributeMaxDynamicSharedMemorySize,
                             most_tile_bytes),
        "set up a kernel");
  }
  const detail::LaunchShape shape{
      .blocks = static_cast<unsigned>(divide_up(walk.rows, tile_rows) * walk.outputs),
      .threads = block_threads,
      .shared_bytes = Staged ? static_cast<std::size_t>(planes) * tile_rows : 0};
  detail::launch_chained<sum_tile<Plain, Staged>>(stream, shape, walk, intercepts, planes);
}

}  // namespace

void DeviceTrees::sum_on_gpu(BinPlanes bins, Index rows, float* sums) const {
  const Walk walk{.forest = forest(bins),
                  .plain = plain_,
                  .trees = entries(),
                  .outputs = intercepts_.size(),
                  .rounds = entries_.size() / intercepts_.size(),
                  .rows = rows,
                  .margins = sums,
                  .pitch = rows};
  const auto launch = planes_ <= most_tile_bytes / Tile<true>::rows
                          ? (plain_ ? launch_tiles<true, true> : launch_tiles<false, true>)
                          : (plain_ ? launch_tiles<true, false> : launch_tiles<false, false>);
  const Stream::Scope scope(stream_);
  launch(stream_, walk, intercepts_.data(), planes_);
}

}  // namespace shardboost
