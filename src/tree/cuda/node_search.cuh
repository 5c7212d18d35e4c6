#pragma once

#include <cub/block/block_reduce.cuh>

#include "tree/kernels.hpp"

namespace shardboost::cuda {

/// One of a job's two nodes, as a search sees it.
struct NodeSearch {
  __device__ NodeSearch(const Growth& growth, JobBatch batch, std::uint32_t job_in_batch,
                        bool is_derived)
      : derived(is_derived) {
    const std::uint32_t index = batch.begin + job_in_batch;
    // Both are asked for before either is needed; the list has room for the whole batch.
    const Level level = *growth.level;
    const HistogramJob job = growth.jobs[index];
    if (index >= level.jobs) return;
    built_slot = batch.slot(index);
    slot = derived ? job.parent_slot : built_slot;
    node_index = derived ? job.derived : job.built;
    if (node_index == no_node) return;
    splits = growth.splits_of(node_index);
    gains = growth.shape.symmetric ? growth.gains_of(node_index) : nullptr;
    node.sum = growth.nodes[node_index].sum;
    node.key = growth.nodes[node_index].key;
    node.range = growth.nodes[node_index].range;
    node.global_rows = growth.nodes[node_index].global_rows;
    node.tree = job.work.tree;
    rules = growth.rules[job.work.tree];
    has_work = rules.needs_search(node.sum);
  }

  /// For a block that has one of `parts` parts of a node.
  __device__ static NodeSearch of_block(const Growth& growth, JobBatch batch, std::uint32_t parts) {
    return {growth, batch, blockIdx.x / parts / 2, blockIdx.x / parts % 2 != 0};
  }

  [[nodiscard]] __device__ bool may_use(const Growth& growth, std::int32_t feature) const {
    return growth.may_use(rules, node_index, node.key, feature);
  }

  /// For a symmetric tree, of the cut after this place of a feature.
  template <class Judge>
  __device__ void write_gains(const Judge& judge, Index first_cell, Index stride, Index place,
                              Tally prefix, Tally missing, CutTerms terms) const {
    if (place == missing_bin) return;
    gains[first_cell + place * stride] =
        CutGains::of(judge, rules.leaf_score(node.sum), prefix, missing, terms.direction);
  }

  bool derived;
  bool has_work = false;
  Index built_slot;
  Index slot;
  std::uint32_t node_index;
  Split* splits;
  CutGains* gains;
  /// Without `best`, which other blocks are changing.
  Node node;
  TreeRules rules;
};

/// The best of the block's candidates, in every thread.
template <int Threads>
__device__ Candidate best_in_block(Candidate mine) {
  using BlockReduce = cub::BlockReduce<Candidate, Threads>;
  __shared__ typename BlockReduce::TempStorage storage;
  __shared__ cub::Uninitialized<Candidate> shared_best;
  const Candidate best = BlockReduce(storage).Reduce(
      mine, [](const Candidate& a, const Candidate& b) { return b.beats(a) ? b : a; });
  if (threadIdx.x == 0) shared_best.Alias() = best;
  __syncthreads();
  return shared_best.Alias();
}

}  // namespace shardboost::cuda
