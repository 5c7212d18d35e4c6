#pragma once

#include "model/binned_trees.hpp"
#include "model/shard_job.hpp"
#include "shardboost/runtime/buffer.hpp"

namespace shardboost {

/// A job's trees in its device's memory.
class DeviceTrees {
 public:
  DeviceTrees(const ShardJob& job, const BinnedTrees& trees)
      : stream_(job.stream),
        branches_(stream_, trees.branches),
        sets_(stream_, trees.sets),
        entries_(stream_,
                 Span<const TreeEntry>(trees.entries).subspan(job.trees.begin, job.trees.size())),
        intercepts_(stream_, job.model.intercepts),
        packed_(stream_),
        largest_tree_(trees.largest_tree),
        planes_(trees.features.map.planes),
        plain_(trees.plain) {}

  [[nodiscard]] BinnedForest forest(BinPlanes bins) const {
    return {bins, branches_.data(), sets_.data()};
  }
  [[nodiscard]] const TreeEntry* entries() const { return entries_.data(); }

  /// Queues the sums of some rows: `rows` floats for each output. The planes' pitch must be a
  /// multiple of four.
  void sum_on_gpu(BinPlanes bins, Index rows, float* sums);

 private:
  Stream& stream_;
  Buffer<Branch> branches_;
  Buffer<std::uint32_t> sets_;
  Buffer<TreeEntry> entries_;
  Buffer<float> intercepts_;
  /// A smaller form of the branches, made by the first sum that can use it.
  Buffer<std::uint32_t> packed_;
  Index largest_tree_;
  int planes_;
  bool plain_;
};

}  // namespace shardboost
