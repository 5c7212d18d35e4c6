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

template <class Judge>
__device__ void search_feature(const Growth& growth, const NodeSearch& task, const Judge& judge,
                               std::uint32_t part, SharedMemory& shared) {
  std::uint32_t* keys = shared.keys;
  std::uint32_t* set = shared.set;
  std::uint32_t& key_count = shared.key_count;
  bool& rest_left = shared.rest_left;
  const ListedFeature feature = growth.listed[part];
  std::uint16_t* root_order = growth.root_order(task.node.tree, feature);
  if (root_order == nullptr && !growth.may_use(task.node_index, task.node, feature.feature)) return;
  const bool categorical = growth.features[feature.feature].categorical;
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

  for (std::uint32_t bin = 1 + threadIdx.x; bin < feature.bins; bin += threads) {
    if (order.ranks(cell(bin))) keys[atomicAdd(&key_count, 1)] = order.key(cell(bin).sum, bin);
  }
  __syncthreads();
  const std::uint32_t ranked = key_count;
  sort_in_block(keys, ranked);
  if (root_order != nullptr) {
    for (std::uint32_t k = threadIdx.x; k <= ranked; k += threads) {
      root_order[k * feature.stride] = BinOrder::entry(keys, ranked, k);
    }
    return;
  }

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
    try_cut(judge, k + 1, prefix, unranked, {direction, order.penalty(k + 1, ranked)}, mine);
  }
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
