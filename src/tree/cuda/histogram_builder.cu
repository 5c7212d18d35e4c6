#include <algorithm>

#include "shardboost/runtime/detail/chained_launch.cuh"
#include "tree/cuda/banked_adder.cuh"
#include "tree/cuda/histogram_builder.cuh"
#include "tree/cuda/job_slices.cuh"

namespace shardboost::cuda {
namespace {

constexpr int small_block = 512;
constexpr int large_block = 1024;
constexpr int rows_in_flight = 4;
constexpr int shared_bytes = bins_in_a_byte * bin_words * sizeof(std::uint32_t);

__device__ void clear(std::uint32_t* shared, std::uint32_t words) {
  for (std::uint32_t k = threadIdx.x; k < words / 4; k += blockDim.x) {
    reinterpret_cast<uint4*>(shared)[k] = {};
  }
}

/// Takes a cell out of shared memory and leaves it zero for the next segment.
__device__ GradientSum take(std::uint32_t& gradient, std::uint32_t& hessian) {
  const GradientSum sum = pack(gradient, hessian);
  gradient = hessian = 0;
  return sum;
}

__device__ void add_atomically(GradientSum* cell, GradientSum sum) {
  if (sum != 0) atomicAdd(reinterpret_cast<unsigned long long*>(cell), sum);
}

__device__ void write(GradientSum* cell, GradientSum sum, const Segment& segment) {
  if (segment.whole) {
    *cell = sum;
  } else {
    add_atomically(cell, sum);
  }
}

/// Each stack is one tile here. In a group of two, two threads share a row and each half of the
/// banks has a tile. In a group of one, each thread has its own row and both halves have that tile.
__global__ void __launch_bounds__(large_block, 1)
    byte_histogram_kernel(const __grid_constant__ Growth growth, JobSlices slices,
                          TileRows tile_rows) {
  extern __shared__ uint4 shared_memory[];
  auto* shared = reinterpret_cast<std::uint32_t*>(shared_memory);
  clear(shared, bins_in_a_byte * bin_words);
  detail::join_chain();
  const std::uint32_t first_tile = 2 * slices.group();
  const std::uint32_t paired = first_tile + 1 < tile_rows.stack_count ? 1 : 0;
  const Index stride = tile_rows.stride(first_tile);
  const std::uint8_t* bins = tile_rows.first_row(first_tile) + (threadIdx.x & paired) * tile_lanes;
  const std::uint32_t rows_per_pass = blockDim.x >> paired;
  const BankedAdder adder;

  slices.for_each_segment(growth, [&](const Segment& segment) {
    const GradientSum* gradients = growth.gradients + segment.tree * growth.pitch;
    std::uint32_t rows[rows_in_flight];
    const auto load_rows = [&](std::uint32_t position) {
#pragma unroll
      for (int k = 0; k < rows_in_flight; ++k) {
        rows[k] = growth.row_list[min(position + k * rows_per_pass, segment.end - 1)];
      }
    };
    std::uint32_t position = segment.begin + (threadIdx.x >> paired);
    load_rows(position);
    __syncthreads();
    for (; position < segment.end; position += rows_in_flight * rows_per_pass) {
      uint4 row_bins[rows_in_flight];
      GradientSum row_gradients[rows_in_flight];
#pragma unroll
      for (int k = 0; k < rows_in_flight; ++k) {
        row_bins[k] = *reinterpret_cast<const uint4*>(bins + rows[k] * stride);
        row_gradients[k] = gradients[rows[k]];
      }
      load_rows(position + rows_in_flight * rows_per_pass);
#pragma unroll
      for (int k = 0; k < rows_in_flight; ++k) {
        if (position + k * rows_per_pass >= segment.end) break;
        adder.add(shared, row_bins[k], row_gradients[k]);
      }
    }

    const std::uint32_t bank = threadIdx.x % warp_lanes;
    const Tile& tile = growth.tiles[first_tile + (bank / tile_lanes & paired)];
    const std::uint32_t height = tile.height;
    GradientSum* cells = growth.cells(slices.batch.slot(segment.job), tile) + bank % tile_lanes;
    __syncthreads();
    for (auto bin = threadIdx.x / warp_lanes; bin < height; bin += blockDim.x / warp_lanes) {
      std::uint32_t* words = shared + bin * bin_words + bank;
      GradientSum sum = take(words[0], words[warp_lanes]);
      if (paired == 0) sum += __shfl_down_sync(whole_warp, sum, tile_lanes);
      if (paired != 0 || bank < tile_lanes) write(cells + bin * tile_lanes, sum, segment);
    }
  });
}

__global__ void __launch_bounds__(small_block)
    wide_histogram_kernel(const __grid_constant__ Growth growth, JobSlices slices) {
  __shared__ alignas(uint4) std::uint32_t shared[2 * max_tile_cells];
  clear(shared, 2 * max_tile_cells);
  detail::join_chain();
  const Tile& tile = growth.tiles[growth.byte_tiles + slices.group()];
  const std::uint32_t plane = tile.planes[0];

  slices.for_each_segment(growth, [&](const Segment& segment) {
    const GradientSum* gradients = growth.gradients + segment.tree * growth.pitch;
    __syncthreads();
    for (auto position = segment.begin + threadIdx.x; position < segment.end;
         position += blockDim.x) {
      const std::uint32_t row = growth.row_list[position];
      const std::uint32_t bin = growth.bins.bin(plane, true, row);
      const GradientSum gradient = gradients[row];
      atomicAdd(shared + bin, gradient_of(gradient));
      atomicAdd(shared + max_tile_cells + bin, hessian_of(gradient));
    }
    __syncthreads();
    GradientSum* cells = growth.cells(slices.batch.slot(segment.job), tile);
    for (std::uint32_t bin = threadIdx.x; bin < tile.cells(); bin += blockDim.x) {
      write(cells + bin, take(shared[bin], shared[max_tile_cells + bin]), segment);
    }
  });
}

/// A few threads take each row. Where rows are many, they would queue at the cells of a table with
/// few sparse features, so some cells are gathered in shared memory.
__global__ void __launch_bounds__(small_block)
    sparse_histogram_kernel(const __grid_constant__ Growth growth, JobSlices slices) {
  constexpr std::uint32_t row_threads = 8;
  constexpr std::uint32_t near_cells = max_tile_cells;
  __shared__ alignas(uint4) std::uint32_t shared[2 * near_cells];
  clear(shared, 2 * near_cells);
  detail::join_chain();
  const SparseBins sparse = growth.sparse;
  // The last tiles are the lowest, and so have the most features.
  const std::uint32_t near =
      growth.byte_cells - min(near_cells, growth.byte_cells - growth.dense_cells);

  slices.for_each_segment(growth, [&](const Segment& segment) {
    const GradientSum* gradients = growth.gradients + segment.tree * growth.pitch;
    GradientSum* cells =
        growth.histograms + slices.batch.slot(segment.job) * growth.histogram_cells;
    __syncthreads();
    for (auto position = segment.begin + threadIdx.x / row_threads; position < segment.end;
         position += blockDim.x / row_threads) {
      const std::uint32_t row = growth.row_list[position];
      const GradientSum gradient = gradients[row];
      const Index end = sparse.starts[row + 1];
      for (Index k = sparse.starts[row] + threadIdx.x % row_threads; k < end; k += row_threads) {
        const std::uint32_t cell = growth.cell_of(sparse.entries[k]);
        if (cell < near) {
          add_atomically(cells + cell, gradient);
        } else {
          atomicAdd(shared + cell - near, gradient_of(gradient));
          atomicAdd(shared + near_cells + cell - near, hessian_of(gradient));
        }
      }
    }
    __syncthreads();
    for (std::uint32_t k = threadIdx.x; near + k < growth.byte_cells; k += blockDim.x) {
      add_atomically(cells + near + k, take(shared[k], shared[near_cells + k]));
    }
  });
}

/// Zeroes `cells` in each histogram, or only in those that no block will store whole.
__global__ void zero_shared_kernel(const __grid_constant__ Growth growth, JobSlices slices,
                                   Range cells, bool also_whole) {
  detail::join_chain();
  const std::uint32_t job = slices.batch.begin + blockIdx.x;
  if (also_whole ? job >= growth.level->jobs : !slices.is_shared_or_empty(growth, job)) return;
  GradientSum* histogram = growth.histograms + slices.batch.slot(job) * growth.histogram_cells;
  for (Index cell = cells.begin + blockIdx.y * blockDim.x + threadIdx.x; cell < cells.end;
       cell += gridDim.y * blockDim.x) {
    histogram[cell] = 0;
  }
}

int resident_blocks(Stream& stream, int threads) {
  constexpr const char* action = "size the histogram kernel";
  detail::check_cuda(
      cudaFuncSetAttribute(byte_histogram_kernel, cudaFuncAttributeMaxDynamicSharedMemorySize,
                           shared_bytes),
      action);
  int per_processor = 0;
  detail::check_cuda(cudaOccupancyMaxActiveBlocksPerMultiprocessor(
                         &per_processor, byte_histogram_kernel, threads, shared_bytes),
                     action);
  return per_processor * stream.processors();
}

/// As few slices as fill whole waves of blocks well, since each slice writes histograms of its own.
JobSlices slice(JobBatch batch, std::uint32_t groups, int resident_blocks) {
  constexpr std::uint32_t toll = 1024;
  for (std::uint32_t room = resident_blocks;; room += resident_blocks) {
    const std::uint32_t slices = room / groups;
    if (10 * slices * groups >= 9 * room) return {batch, groups, slices, toll};
  }
}

/// Histograms up to this size stay in the cache, and cost less to zero than a launch does.
constexpr Index cheaply_zeroed_bytes = Index{16} << 20;

}  // namespace

HistogramBuilder::HistogramBuilder(Stream& stream, TileRows rows)
    : stream_(stream),
      rows_(rows),
      small_blocks_(resident_blocks(stream, small_block)),
      large_blocks_(resident_blocks(stream, large_block)) {}

void HistogramBuilder::build(const Growth& growth, JobBatch batch) {
  const bool zeroed = zero_ahead(growth, batch);
  const auto zero_shared = [&](const JobSlices& slices, Range cells, bool also_whole = false) {
    if (zeroed) return;
    const auto parts = static_cast<unsigned>(std::min<Index>(divide_up(cells.size(), 16384), 32));
    detail::launch_chained<zero_shared_kernel>(stream_, {{batch.size(), parts}, small_block},
                                               growth, slices, cells, also_whole);
  };

  if (rows_.stack_count > 0) {
    // Large blocks write fewer partial histograms. Small ones share a processor, so that one can
    // work while another changes jobs, which counts when jobs are many.
    const std::uint32_t groups = (rows_.stack_count + 1) / 2;
    const bool large =
        Index{batch.size()} * groups <= Index{2} * large_blocks_ || small_blocks_ == large_blocks_;
    const JobSlices slices = slice(batch, groups, large ? large_blocks_ : small_blocks_);
    zero_shared(slices, {0, growth.dense_cells});
    const unsigned threads = large ? large_block : small_block;
    detail::launch_chained<byte_histogram_kernel>(stream_, {slices.blocks(), threads, shared_bytes},
                                                  growth, slices, rows_);
  }
  if (growth.byte_tiles > growth.dense_tiles) {
    const JobSlices slices{batch, 1, static_cast<std::uint32_t>(small_blocks_), 128};
    zero_shared(slices, {growth.dense_cells, growth.byte_cells}, true);
    detail::launch_chained<sparse_histogram_kernel>(stream_, {slices.blocks(), small_block}, growth,
                                                    slices);
  }
  if (growth.tile_count > growth.byte_tiles) {
    const JobSlices slices = slice(batch, growth.tile_count - growth.byte_tiles, small_blocks_);
    zero_shared(slices, {growth.byte_cells, growth.histogram_cells});
    detail::launch_chained<wide_histogram_kernel>(stream_, {slices.blocks(), small_block}, growth,
                                                  slices);
  }
}

bool HistogramBuilder::zero_ahead(const Growth& growth, JobBatch batch) {
  const Index slot_bytes = growth.histogram_cells * Index{sizeof(GradientSum)};
  const Index slots = std::min(growth.slots, cheaply_zeroed_bytes / slot_bytes);
  if (Index{batch.first_slot} + batch.size() > slots) return false;
  if (batch.first_slot == 0) stream_.zero(growth.histograms, slots * slot_bytes);
  return true;
}

}  // namespace shardboost::cuda
