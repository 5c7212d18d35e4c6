#include <cub/block/block_scan.cuh>

#include "shardboost/runtime/detail/chained_launch.cuh"
#include "tree/bin_order.hpp"
#include "tree/cuda/launches.cuh"
#include "tree/cuda/node_search.cuh"

namespace shardboost::cuda {
namespace {

constexpr int threads = 256;

/// A bitonic sort, in which keys past `count` act as the largest without being stored.
__device__ void sort_in_block(std::uint32_t* keys, std::uint32_t count) {
  for (std::uint32_t size = 2; size / 2 < count; size *= 2) {
    for (std::uint32_t half = size / 2; half > 0; half /= 2) {
      const std::uint32_t partner = half == size / 2 ? size - 1 : half;
      for (std::uint32_t pair = threadIdx.x;; pair += threads) {
        const std::uint32_t low = 2 * pair - (pair & (half - 1));
        const std::uint32_t high = low ^ partner;
        if (low >= count) break;
        if (high >= count) continue;
        const std::uint32_t a = keys[low];
        const std::uint32_t b = keys[high];
        keys[low] = min(a, b);
        keys[high] = max(a, b);
      }
      __syncthreads();
    }
  }
}

using BlockScan = cub::BlockScan<Tally, threads>;

struct SharedMemory {
  BlockScan::TempStorage scan;
  std::uint32_t keys[max_feature_bins];
  std::uint32_t set[set_words_for(max_feature_bins)];
  std::uint32_t key_count;
  bool rest_left;
};

__device__ void store_order(const ListedFeature& feature, std::uint16_t* positions,
                            const SharedMemory& shared) {
  for (std::uint32_t bin = threadIdx.x; bin < feature.bins; bin += threads) {
    positions[bin * feature.stride] = bin == missing_bin ? shared.key_count : 0;
  }
  __syncthreads();
  for (std::uint32_t k = threadIdx.x; k < shared.key_count; k += threads) {
    positions[BinOrder::bin_of(shared.keys[k]) * feature.stride] = k + 1;
  }
}

__device__ void load_order(const ListedFeature& feature, const std::uint16_t* positions,
                           SharedMemory& shared) {
  for (std::uint32_t bin = threadIdx.x; bin < feature.bins; bin += threads) {
    const std::uint32_t position = positions[bin * feature.stride];
    if (bin == missing_bin) {
      shared.key_count = position;
    } else if (position > 0) {
      shared.keys[position - 1] = bin;
    }
  }
  __syncthreads();
}

template <class Judge>
__device__ void search_feature(const Growth& growth, const NodeSearch& task, const Judge& judge,
                               std::uint32_t part, SharedMemory& shared) {
  std::uint32_t* keys = shared.keys;
  std::uint32_t* set = shared.set;
  std::uint32_t& key_count = shared.key_count;
  bool& rest_left = shared.rest_left;
  const ListedFeature feature = growth.listed[part];
  const bool categorical = growth.features[feature.feature].categorical;
  const bool shares_order = categorical && growth.shape.symmetric;
  const bool sets_order = shares_order && growth.depth == 0;
  if (!sets_order && !task.may_use(growth, feature.feature)) return;
  const BinOrder order(categorical, task.rules, task.node.sum, growth.depth);
  const GradientSum* cells =
      growth.cells(task.slot, growth.tiles[feature.tile]) + feature.first_cell;
  const GradientSum* counts = growth.counts(task.slot, growth.first_cell(feature));
  const auto cell = [&](std::uint32_t key) {
    const std::uint32_t index = BinOrder::bin_of(key) * feature.stride;
    return Tally{cells[index], Judge::rows_in(counts, index)};
  };
  const std::uint32_t set_words = set_words_for(feature.bins);
  if (threadIdx.x == 0) key_count = 0;
  if (threadIdx.x < set_words) set[threadIdx.x] = 0;
  __syncthreads();

  if (shares_order && !sets_order) {
    load_order(feature, growth.root_order(task.node.tree, feature.feature), shared);
  } else {
    for (std::uint32_t bin = 1 + threadIdx.x; bin < feature.bins; bin += threads) {
      if (order.ranks(cell(bin))) keys[atomicAdd(&key_count, 1)] = order.key(cell(bin).sum, bin);
    }
    __syncthreads();
    sort_in_block(keys, key_count);
  }
  if (sets_order) store_order(feature, growth.root_order(task.node.tree, feature.feature), shared);
  const std::uint32_t ranked = key_count;

  const std::uint32_t length = (ranked + threads - 1) / threads;
  const std::uint32_t begin = min(ranked, threadIdx.x * length);
  const std::uint32_t end = min(ranked, begin + length);
  Tally run_sum;
  for (std::uint32_t k = begin; k < end; ++k) run_sum = run_sum + cell(keys[k]);
  Tally before;
  Tally ranked_sum;
  BlockScan(shared.scan)
      .ExclusiveScan(run_sum, before, Tally{}, [](Tally a, Tally b) { return a + b; }, ranked_sum);
  const Tally unranked = judge.whole() - ranked_sum;

  // Here a place counts the entries of the list that go left.
  Candidate mine{.feature = feature.feature};
  const float direction = growth.direction(feature.feature);
  Tally prefix = before;
  for (std::uint32_t k = begin; k < end; ++k) {
    prefix = prefix + cell(keys[k]);
    if (growth.shape.symmetric) {
      task.write_gains(judge, growth.first_cell(feature), feature.stride, k + 1, prefix, unranked,
                       {direction});
    } else {
      try_cut(judge, k + 1, prefix, unranked, {direction, order.penalty(k + 1, ranked)}, mine);
    }
  }
  if (growth.shape.symmetric) return;
  const Candidate best = best_in_block<threads>(mine);
  const std::uint32_t left = best.last_left();
  if (left == 0) return;
  if (!best.beats(mine)) {
    for (std::uint32_t k = begin; k < left; ++k) before = before + cell(keys[k]);
    mine.move_to(BinOrder::bin_of(keys[left - 1]));
    const Split found = Split::of(mine, before.sum, unranked, task.node.sum);
    growth.offer(task.node_index, task.splits + growth.byte_tiles + part, found);
    rest_left = found.candidate.missing_left();
  }
  if (!categorical) return;
  __syncthreads();

  for (std::uint32_t k = threadIdx.x; k < ranked; k += threads) {
    const std::uint32_t bin = BinOrder::bin_of(keys[k]);
    if ((k < left) != rest_left) {
      atomicOr(set + bin / bins_in_a_set_word, 1U << bin % bins_in_a_set_word);
    }
  }
  __syncthreads();
  if (threadIdx.x < set_words) {
    growth.sets[growth.first_set_word(task.node_index, feature.feature) + threadIdx.x] =
        rest_left ? ~set[threadIdx.x] : set[threadIdx.x];
  }
}

template <bool MayBeConstrained>
__global__ void __launch_bounds__(threads)
    search_listed_kernel(const __grid_constant__ Growth growth, JobBatch batch) {
  __shared__ SharedMemory shared;
  detail::join_chain();
  const auto task = NodeSearch::of_block(growth, batch, growth.listed_count);
  if (!task.has_work) return;
  with_judge<MayBeConstrained>(
      task.rules, task.node.tally(), task.node.range, [&](const auto& judge) {
        search_feature(growth, task, judge, blockIdx.x % growth.listed_count, shared);
      });
}

}  // namespace

void search_listed_features(Stream& stream, const Growth& growth, JobBatch batch) {
  const unsigned blocks = 2 * batch.size() * growth.listed_count;
  if (growth.shape.constrained) {
    detail::launch_chained<search_listed_kernel<true>>(stream, {blocks, threads}, growth, batch);
  } else {
    detail::launch_chained<search_listed_kernel<false>>(stream, {blocks, threads}, growth, batch);
  }
}

}  // namespace shardboost::cuda
