#include <algorithm>

#include "model/shap/kernels.hpp"
#include "model/shap/tree_walk.hpp"
#include "shardboost/parameters.hpp"
#include "shardboost/runtime/detail/cuda_check.cuh"

namespace shardboost::shap {
namespace {

constexpr int block_rows = 128;

/// A thread has one row. A warp never diverges, and its sums are adjacent.
struct GpuTile {
  static constexpr int rows = 1;

  template <class Body>
  __device__ static void each(const Body& body) {
    body(0);
  }

  __device__ static void add(std::uint64_t& word, float term) {
    atomicAdd(reinterpret_cast<unsigned long long*>(&word), __float2ll_rn(term));
  }
};

/// Blocks that run together share rows, so that their sums stay in the cache.
template <int Levels, bool Interactions>
__global__ void __launch_bounds__(block_rows)
    walk_kernel(const __grid_constant__ Job job, unsigned parts) {
  const unsigned runs = parts * job.forest.outputs;
  const Index row = Index{blockIdx.x / runs} * block_rows + threadIdx.x;
  if (row >= job.rows) return;
  add_part<GpuTile, Levels, Interactions>(job, row, blockIdx.x % runs / parts, blockIdx.x % parts,
                                          parts);
}

/// CUDA sets a stack aside for every thread that the GPU can hold, so only deep trees get the
/// longest path.
template <bool Interactions>
auto kernel_for(int levels) {
  constexpr int usual_levels = 16;
  return levels <= usual_levels ? walk_kernel<usual_levels, Interactions>
                                : walk_kernel<max_tree_depth, Interactions>;
}

}  // namespace

void add_on_gpu(Stream& stream, const Job& job) {
  // Many short blocks leave little of the GPU idle while the last ones finish.
  constexpr Index blocks_per_processor = 128;
  const Index blocks = divide_up(job.rows, block_rows) * job.forest.outputs;
  const Index parts =
      std::min(job.rounds.size(), divide_up(blocks_per_processor * stream.processors(), blocks));
  const auto kernel =
      job.interactions ? kernel_for<true>(job.forest.levels) : kernel_for<false>(job.forest.levels);
  kernel<<<static_cast<unsigned>(blocks * parts), block_rows, 0, detail::cuda_stream(stream)>>>(
      job, static_cast<unsigned>(parts));
  detail::check_launch();
}

}  // namespace shardboost::shap
