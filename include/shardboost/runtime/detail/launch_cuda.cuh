#pragma once

#include <algorithm>
#include <cstdint>
#include <cub/block/block_reduce.cuh>
#include <cub/block/block_scan.cuh>
#include <vector>

#include "shardboost/runtime/buffer.hpp"
#include "shardboost/runtime/detail/chained_launch.cuh"
#include "shardboost/runtime/grid.hpp"
#include "shardboost/runtime/totals.hpp"

namespace shardboost::detail {

inline constexpr int launch_threads = 256;
inline constexpr int scan_threads = 512;

template <class Step>
concept Prefetching = requires(const Step& step) { step.prefetch(Index{}); };

/// The steps that a block takes at a time.
template <class Step>
__device__ int tile_size(Grid grid, const Step& /*step*/) {
  return Prefetching<Step> ? launch_threads * grid.depth : launch_threads;
}

/// A step's loads cannot pass the stores of the step before it, so a lone load would leave the
/// memory system half idle. Prefetching the thread's later steps keeps it busy.
template <class Step, class Visit>
__device__ __forceinline__ void visit_own_steps(Grid grid, const Step& step, const Visit& visit) {
  const int tile = tile_size(grid, step);
  for (Index first = Index{blockIdx.x} * tile + threadIdx.x; first < grid.count;
       first += Index{gridDim.x} * tile) {
    if constexpr (Prefetching<Step>) {
      const int reach = grid.count - first < tile ? static_cast<int>(grid.count - first) : tile;
#pragma unroll 1
      for (int ahead = launch_threads; ahead < reach; ahead += launch_threads) {
        step.prefetch(first + ahead);
      }
#pragma unroll 1
      for (int ahead = 0; ahead < reach; ahead += launch_threads) visit(first + ahead);
    } else {
      visit(first);
    }
  }
}

template <class Kernel>
__global__ void __launch_bounds__(launch_threads)
    for_each_kernel(Grid grid, const __grid_constant__ Kernel kernel) {
  for (Index batch = blockIdx.y; batch < grid.batches; batch += gridDim.y) {
    const auto step = kernel(batch);
    visit_own_steps(grid, step, [&](Index index) { step(index); });
  }
}

template <class Total, class Kernel>
__global__ void __launch_bounds__(launch_threads)
    reduce_each_kernel(Grid grid, const __grid_constant__ Kernel kernel, std::uint64_t* results) {
  static_assert(Total::count <= launch_threads, "a Totals has at most 256 words");
  constexpr int warps = launch_threads / 32;
  __shared__ unsigned long long warp_totals[Total::count][warps];
  for (Index batch = blockIdx.y; batch < grid.batches; batch += gridDim.y) {
    const auto step = kernel(batch);
    Total total;
    visit_own_steps(grid, step, [&](Index index) { step(index, total); });
#pragma unroll
    for (int word = 0; word < Total::count; ++word) {
      unsigned long long value = total.words[word];
      for (int distance = 16; distance > 0; distance /= 2) {
        value = Total::combine(value, __shfl_down_sync(~0U, value, distance));
      }
      if (threadIdx.x % 32 == 0) warp_totals[word][threadIdx.x / 32] = value;
    }
    __syncthreads();
    if (threadIdx.x < Total::count) {
      unsigned long long value = 0;
      for (const auto part : warp_totals[threadIdx.x]) value = Total::combine(value, part);
      auto* result =
          reinterpret_cast<unsigned long long*>(results + batch * Total::count + threadIdx.x);
      if (value != 0) {
        Total::op == ReduceOp::sum ? atomicAdd(result, value) : atomicMax(result, value);
      }
    }
    __syncthreads();
  }
}

template <class T, class Kernel, class Combine>
__global__ void __launch_bounds__(launch_threads)
    fold_kernel(Grid grid, const __grid_constant__ Kernel kernel, Combine combine,
                Partial<T>* partials) {
  using BlockReduce = cub::BlockReduce<T, launch_threads>;
  __shared__ typename BlockReduce::TempStorage storage;
  const auto merge = [&](const T& a, const T& b) -> T { return combine(a, b); };
  for (Index batch = blockIdx.y; batch < grid.batches; batch += gridDim.y) {
    const auto step = kernel(batch);
    T value{};
    bool started = false;  // `combine` may have no identity.
    visit_own_steps(grid, step, [&](Index index) {
      const T next = step(index);
      value = started ? merge(value, next) : next;
      started = true;
    });
    const T total = BlockReduce(storage).Reduce(value, merge, __syncthreads_count(started));
    if (threadIdx.x == 0) partials[batch * gridDim.x + blockIdx.x].value = total;
  }
}

template <class Kernel>
__global__ void __launch_bounds__(scan_threads) scan_kernel(const __grid_constant__ Kernel kernel) {
  using BlockScan = cub::BlockScan<std::uint64_t, scan_threads, cub::BLOCK_SCAN_WARP_SCANS>;
  __shared__ typename BlockScan::TempStorage storage;
  join_chain();
  const Index count = kernel.count();
  std::uint64_t total = 0;
  for (Index first = 0; first < count; first += scan_threads) {
    const Index index = first + threadIdx.x;
    const std::uint64_t weight = index < count ? kernel.weigh(index) : 0;
    std::uint64_t before = 0;
    std::uint64_t block_total = 0;
    BlockScan(storage).ExclusiveSum(weight, before, block_total);
    if (index < count) kernel.place(index, weight, total + before);
    total += block_total;
    __syncthreads();
  }
  __syncthreads();
  if (threadIdx.x == 0) kernel.finish(total);
}

struct CudaLaunch {
  static constexpr bool is_gpu = true;

  template <class Kernel>
  static void for_each(Stream& stream, Grid grid, const Kernel& kernel) {
    // Threads that prefetch are quickest when each block has a single tile.
    const Index per_processor = grid.depth > 1 ? 1 << 20 : 64;
    for_each_kernel<<<blocks(stream, grid, per_processor), launch_threads, 0,
                      cuda_stream(stream)>>>(grid, kernel);
    check_launch();
  }

  template <class Total, class Kernel>
  static void reduce_each(Stream& stream, Grid grid, const Kernel& kernel, std::uint64_t* results) {
    reduce_each_kernel<Total><<<blocks(stream, grid, 8), launch_threads, 0, cuda_stream(stream)>>>(
        grid, kernel, results);
    check_launch();
  }

  template <class T, class Kernel, class Combine>
  static std::vector<Partial<T>> fold(Stream& stream, Grid grid, const Kernel& kernel,
                                      const Combine& combine) {
    const dim3 shape = blocks(stream, grid, 64);
    Buffer<Partial<T>> partials(stream, grid.batches * shape.x);
    fold_kernel<T>
        <<<shape, launch_threads, 0, cuda_stream(stream)>>>(grid, kernel, combine, partials.data());
    check_launch();
    return partials.download();
  }

  template <class Kernel>
  static void scan(Stream& stream, const Kernel& kernel) {
    launch_chained<scan_kernel<Kernel>>(stream, {1, scan_threads}, kernel);
  }

 private:
  static dim3 blocks(const Stream& stream, Grid grid, Index per_processor) {
    constexpr Index max_grid_height = 65535;
    const Index height = std::min(grid.batches, max_grid_height);
    const Index width = std::max<Index>(1, stream.processors() * per_processor / height);
    const Index tiles = divide_up(grid.count, launch_threads * grid.depth);
    return {static_cast<unsigned>(std::min(width, tiles)), static_cast<unsigned>(height)};
  }
};

}  // namespace shardboost::detail
