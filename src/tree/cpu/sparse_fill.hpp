#pragma once

#include <vector>

#include "shardboost/runtime/thread_pool.hpp"
#include "tree/kernels.hpp"

namespace shardboost::cpu {

/// Builds the sparse tiles of histograms from their rows' entries, all but the common bins.
class SparseFiller {
 public:
  void fill(const Growth& growth, JobBatch batch, ThreadPool& pool);

 private:
  struct Part {
    std::uint32_t job;
    Range rows;
    /// Its place in `spare_`, or -1 for a job's first part, which fills the job's own slot.
    Index spare;
  };

  std::vector<Part> parts_;
  std::vector<GradientSum> spare_;
};

}  // namespace shardboost::cpu
