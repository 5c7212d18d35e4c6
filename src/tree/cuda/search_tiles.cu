#include <cub/warp/warp_scan.cuh>

#include "shardboost/runtime/detail/chained_launch.cuh"
#include "tree/cuda/launches.cuh"
#include "tree/cuda/node_search.cuh"
#include "tree/cuda/warp.cuh"

namespace shardboost::cuda {
namespace {

constexpr int threads = 512;
/// A tile's bins are cut into this many runs; a thread takes one run of one lane.
constexpr int runs = threads / tile_lanes;
constexpr int longest_run = bins_in_a_byte / runs;

__device__ bool stores_derived(JobBatch batch, const Tile& tile) {
  return batch.keep || tile.listed_count > 0;
}

/// An empty bin scores as the one before it, which comes first.
__device__ bool worth_trying(std::uint32_t bin, Tally cell) {
  return bin == 1 || (bin != missing_bin && !cell.empty());
}

/// Turns each thread's sum over its run into the sum over its lane's earlier runs.
template <class T>
__device__ T sum_of_earlier_runs(T run_sum) {
  static_assert(runs == warp_lanes);
  using WarpScan = cub::WarpScan<T>;
  __shared__ typename WarpScan::TempStorage storage[tile_lanes];
  __shared__ T sums[runs][tile_lanes + 1];  // Padded against bank conflicts.
  T& own = sums[threadIdx.x / tile_lanes][threadIdx.x % tile_lanes];
  own = run_sum;
  __syncthreads();
  T& entry = sums[threadIdx.x % runs][threadIdx.x / runs];  // A warp takes a lane.
  WarpScan(storage[threadIdx.x / runs]).ExclusiveSum(entry, entry);
  __syncthreads();
  return own;
}

// A kernel that is not `General` serves only plain trees that are not symmetric.

/// A block for each tile of each node: the shortest wait when there are few.
template <bool General>
__global__ void __launch_bounds__(threads, General ? 1 : 2)
    search_by_block_kernel(const __grid_constant__ Growth growth, JobBatch batch) {
  __shared__ GradientSum missing_sums[tile_lanes];
  detail::join_chain();
  const std::uint32_t part = blockIdx.x % growth.tile_count;
  const auto task = NodeSearch::of_block(growth, batch, growth.tile_count);
  if (!task.has_work) return;
  const Tile& tile = growth.tiles[part];
  const std::uint32_t lane = threadIdx.x % tile_lanes;
  const std::uint32_t run = threadIdx.x / tile_lanes;
  const std::int32_t feature = tile.features[lane];
  const std::uint32_t height = tile.height;
  const std::uint32_t length = (height + runs - 1) / runs;
  const std::uint32_t first_bin = run * length;
  const auto has = [&](std::uint32_t k) { return k < length && first_bin + k < height; };
  const GradientSum* built = growth.cells(task.built_slot, tile) + first_bin * tile_lanes + lane;
  GradientSum* own = growth.cells(task.slot, tile) + first_bin * tile_lanes + lane;

  Tally cells[longest_run];
#pragma unroll
  for (int k = 0; k < longest_run; ++k) cells[k].sum = has(k) ? own[k * tile_lanes] : 0;
  if (task.derived) {
#pragma unroll
    for (int k = 0; k < longest_run; ++k) cells[k].sum -= has(k) ? built[k * tile_lanes] : 0;
    if (stores_derived(batch, tile)) {
#pragma unroll
      for (int k = 0; k < longest_run; ++k) {
        if (has(k)) own[k * tile_lanes] = cells[k].sum;
      }
    }
  }
  if (part >= growth.byte_tiles) return;

  Tally missing;
  const bool counted = General && task.rules.shape.min_rows > 0;
  if (counted) {
    const GradientSum* counts = growth.counts(task.slot, tile.first_cell + lane);
    missing.rows = hessian_of(counts[0]);
#pragma unroll
    for (int k = 0; k < longest_run; ++k) {
      cells[k].rows = has(k) ? hessian_of(counts[(first_bin + k) * tile_lanes]) : 0;
    }
  }
  if (run == 0) {
    missing_sums[lane] = cells[0].sum;
    cells[0] = {};
  }
  Tally run_sum;
#pragma unroll
  for (int k = 0; k < longest_run; ++k) run_sum = run_sum + cells[k];
  const Tally before{sum_of_earlier_runs(run_sum.sum),
                     counted ? sum_of_earlier_runs(run_sum.rows) : 0};
  missing.sum = missing_sums[lane];

  const bool symmetric = General && growth.shape.symmetric;
  Candidate mine{.feature = static_cast<std::uint32_t>(feature)};
  if (task.may_use(growth, feature)) {
    with_judge<General>(task.rules, task.node.tally(), task.node.range, [&](const auto& judge) {
      const CutTerms terms{.direction = growth.direction(feature)};
      Tally prefix = before;
#pragma unroll
      for (int k = 0; k < longest_run; ++k) {
        prefix = prefix + cells[k];
        if (!has(k)) continue;
        if (symmetric) {
          task.write_gains(judge, tile.first_cell + lane, tile_lanes, first_bin + k, prefix,
                           missing, terms);
        } else if (worth_trying(first_bin + k, cells[k])) {
          try_cut(judge, first_bin + k, prefix, missing, terms, mine);
        }
      }
    });
  }
  if (symmetric) return;
  const Candidate best = best_in_block<threads>(mine);
  if (best.score != no_score && !best.beats(mine)) {
    GradientSum left = before.sum;
#pragma unroll
    for (int k = 0; k < longest_run; ++k)
      left += first_bin + k <= best.last_left() ? cells[k].sum : 0;
    growth.offer(task.node_index, task.splits + part,
                 Split::of(best, left, missing, task.node.sum));
  }
}

constexpr int streaming_threads = 64;

/// A thread for each lane of each tile of each node: the least work when there are many.
/// A job's two nodes share a warp, and so their reads of the built histogram.
template <bool General>
__global__ void __launch_bounds__(streaming_threads)
    search_by_thread_kernel(const __grid_constant__ Growth growth, JobBatch batch) {
  constexpr int bins_in_flight = 16;
  detail::join_chain();
  const std::uint32_t warp =
      blockIdx.x * (streaming_threads / warp_lanes) + threadIdx.x / warp_lanes;
  if (warp >= batch.size() * growth.tile_count) return;
  const std::uint32_t part = warp % growth.tile_count;
  const std::uint32_t lane = threadIdx.x % tile_lanes;
  const NodeSearch task(growth, batch, warp / growth.tile_count, (threadIdx.x & tile_lanes) != 0);
  if (!task.has_work) return;
  const Tile& tile = growth.tiles[part];
  const std::uint32_t height = tile.height;
  const bool stores = task.derived && stores_derived(batch, tile);
  const bool searches = task.may_use(growth, tile.features[lane]);
  const GradientSum* built = growth.cells(task.built_slot, tile) + lane;
  GradientSum* own = growth.cells(task.slot, tile) + lane;

  Candidate mine{.feature = static_cast<std::uint32_t>(tile.features[lane])};
  Tally missing;
  GradientSum best_prefix = 0;
  with_judge<General>(task.rules, task.node.tally(), task.node.range, [&](const auto& judge) {
    const GradientSum* counts = growth.counts(task.slot, tile.first_cell + lane);
    const CutTerms terms{.direction = growth.direction(tile.features[lane])};
    Tally prefix;
    for (std::uint32_t first = 0; first < height; first += bins_in_flight) {
      Tally cells[bins_in_flight];
#pragma unroll
      for (int k = 0; k < bins_in_flight; ++k) {
        const std::uint32_t cell = min(first + k, height - 1) * tile_lanes;
        cells[k] = {own[cell] - (task.derived ? built[cell] : 0), judge.rows_in(counts, cell)};
      }
#pragma unroll
      for (int k = 0; k < bins_in_flight; ++k) {
        const std::uint32_t bin = first + k;
        if (bin >= height) break;
        if (stores) own[bin * tile_lanes] = cells[k].sum;
        if (bin == missing_bin) {
          missing = cells[k];
        } else {
          prefix = prefix + cells[k];
        }
        if (!searches) continue;
        if (General && growth.shape.symmetric) {
          task.write_gains(judge, tile.first_cell + lane, tile_lanes, bin, prefix, missing, terms);
          continue;
        }
        if (!worth_trying(bin, cells[k])) continue;
        try_cut(judge, bin, prefix, missing, terms, mine);
        if (mine.last_left() == bin) best_prefix = prefix.sum;
      }
    }
  });

  const unsigned half = 0xffffU << (threadIdx.x & tile_lanes);
  std::uint64_t best = mine.rank();
  for (int distance = tile_lanes / 2; distance > 0; distance /= 2) {
    best = max(best, __shfl_xor_sync(half, best, distance));
  }
  if (best != 0 && best == mine.rank()) {
    growth.offer(task.node_index, task.splits + part,
                 Split::of(mine, best_prefix, missing, task.node.sum));
  }
}

template <bool General>
void launch_search(Stream& stream, const Growth& growth, JobBatch batch) {
  constexpr Index busy_cells = Index{12} * max_tile_cells;  // Twelve warps on a processor.
  const unsigned job_tiles = batch.size() * growth.tile_count;
  if (Index{batch.size()} * growth.histogram_cells < busy_cells * stream.processors()) {
    detail::launch_chained<search_by_block_kernel<General>>(stream, {2 * job_tiles, threads},
                                                            growth, batch);
  } else {
    const auto blocks = static_cast<unsigned>(divide_up(job_tiles, streaming_threads / warp_lanes));
    detail::launch_chained<search_by_thread_kernel<General>>(stream, {blocks, streaming_threads},
                                                             growth, batch);
  }
}

}  // namespace

void search_tiles(Stream& stream, const Growth& growth, JobBatch batch) {
  (growth.shape.constrained || growth.shape.symmetric
       ? launch_search<true>
       : launch_search<false>)(stream, growth, batch);
}

}  // namespace shardboost::cuda
