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

/// A plain branch of a staged tile in one word. A warp's threads are at different nodes, and their
/// loads cost by the cache line.
struct PackedBranch {
  /// From the lowest bit: `low`, 7 of the plane, 16 of the distance to the left child, and `span`.
  std::uint32_t bits;

  __device__ static PackedBranch of(const Branch& branch, std::uint32_t self) {
    return {branch.low | branch.plane << 1 | (branch.left - self) << 8 |
            std::uint32_t{branch.span} << 24};
  }

  /// How far on the row's next node is. `bins` is its byte of the first plane.
  [[nodiscard]] __device__ std::uint32_t step(const std::uint8_t* bins) const {
    const std::uint32_t bin = bins[(bits & 0xfe) * (Tile<true>::rows / 2)];
    return (bits >> 8 & 0xffff) + ((bin - (bits & 1)) << 24 > bits ? 1 : 0);
  }
};
static_assert(most_tile_bytes / Tile<true>::rows <= 1 << 7);

__global__ void pack_branches(const Branch* branches, Index count, PackedBranch* packed) {
  const std::uint32_t node = blockIdx.x * blockDim.x + threadIdx.x;
  if (node < count) packed[node] = PackedBranch::of(branches[node], node);
}

/// As `BinnedForest::add_leaves`, for the rows of a word.
__device__ void add_packed_leaves(const BinnedForest& forest, const PackedBranch* packed,
                                  TreeEntry tree, float* sums) {
  // Deeper trees are lopsided, and most of their rows arrive long before the last level.
  constexpr int full_levels = 10;
  std::uint32_t nodes[rows_in_a_word] = {tree.root, tree.root, tree.root, tree.root};
  const auto descend = [&] {
    std::uint32_t moved = 0;
    for (int k = 0; k < rows_in_a_word; ++k) {
      const std::uint32_t step =
          PackedBranch{__ldg(&packed[nodes[k]].bits)}.step(forest.bins.bytes + k);
      nodes[k] += step;
      moved |= step;
    }
    return moved != 0;
  };
  for (int level = min(tree.depth, full_levels); level > 0; --level) descend();
  while (tree.depth > full_levels && descend()) {
  }
  for (int k = 0; k < rows_in_a_word; ++k) sums[k] += forest.branches[nodes[k]].value();
}

/// A block takes a tile through the trees of one output. Those that are `Plain` and `Staged` are
/// read from `packed`.
template <bool Plain, bool Staged>
__global__ void __launch_bounds__(block_threads)
    sum_tile(Walk walk, const PackedBranch* packed, const float* intercepts, int planes) {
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
      if constexpr (Plain && Staged) {
        add_packed_leaves(forest, packed, tree, values);
      } else {
        forest.add_leaves<rows_in_a_word, Plain>(tree.root, tree.depth, 0, values);
      }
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
void launch_tiles(Stream& stream, const Walk& walk, const PackedBranch* packed,
                  const float* intercepts, int planes) {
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
  detail::launch_chained<sum_tile<Plain, Staged>>(stream, shape, walk, packed, intercepts, planes);
}

}  // namespace

void DeviceTrees::sum_on_gpu(BinPlanes bins, Index rows, float* sums) {
  const Walk walk{.forest = forest(bins),
                  .plain = plain_,
                  .trees = entries(),
                  .outputs = intercepts_.size(),
                  .rounds = entries_.size() / intercepts_.size(),
                  .rows = rows,
                  .margins = sums,
                  .pitch = rows};
  const Stream::Scope scope(stream_);
  const bool staged = planes_ <= most_tile_bytes / Tile<true>::rows;
  const bool packs = staged && plain_ && largest_tree_ <= 1 << 16;
  if (packs && packed_.size() < branches_.size()) {
    packed_ = Buffer<std::uint32_t>(stream_, branches_.size());
    pack_branches<<<static_cast<unsigned>(divide_up(packed_.size(), block_threads)), block_threads,
                    0, detail::cuda_stream(stream_)>>>(
        branches_.data(), packed_.size(), reinterpret_cast<PackedBranch*>(packed_.data()));
    detail::check_launch();
  }
  const auto launch = staged ? (packs ? launch_tiles<true, true> : launch_tiles<false, true>)
                             : (plain_ ? launch_tiles<true, false> : launch_tiles<false, false>);
  launch(stream_, walk, reinterpret_cast<const PackedBranch*>(packed_.data()), intercepts_.data(),
         planes_);
}

}  // namespace shardboost
