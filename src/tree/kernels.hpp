#pragma once

#include <memory>

#include "tree/growth.hpp"
#include "tree/tile_rows.hpp"

namespace shardboost {

/// Histogram jobs that are done together. The host may know only a bound on their number: jobs
/// from `Level::jobs` on do not exist.
struct JobBatch {
  std::uint32_t begin;
  std::uint32_t end;
  /// The jobs build their histograms in consecutive slots from this one.
  std::uint32_t first_slot;
  /// Whether these histograms are needed after their search.
  bool keep;

  [[nodiscard]] SB_HOST_DEVICE std::uint32_t size() const { return end - begin; }
  [[nodiscard]] SB_HOST_DEVICE Index slot(std::uint32_t job) const {
    return Index{first_slot} + job - begin;
  }
};

/// The loops that each back end tunes for itself. They decide nothing: what is a good split and
/// where a row goes is in functions that they share.
class TreeKernels {
 public:
  TreeKernels() = default;
  virtual ~TreeKernels() = default;
  TreeKernels(const TreeKernels&) = delete;
  TreeKernels& operator=(const TreeKernels&) = delete;

  /// Lists each tree's rows of non-zero gradient from position `tree * rows` of the next row list,
  /// and counts them in `listed_rows`.
  virtual void list_rows(const Growth& growth) = 0;
  /// Carries out the level's routes, of which there are `max_routes` at most.
  virtual void route_rows(const Growth& growth, Index max_routes) = 0;
  /// Builds the jobs' histograms from this shard's rows. If they need no adding up over shards, a
  /// back end `may_search` each as soon as it is built, and then returns true.
  virtual bool build_histograms(const Growth& growth, JobBatch batch, bool may_search) = 0;
  /// Derives the siblings' histograms, and offers the splits of each node that may be split.
  virtual void find_splits(const Growth& growth, JobBatch batch) = 0;
};

std::unique_ptr<TreeKernels> make_cpu_kernels(Stream& stream, const Growth& growth, TileRows rows);
std::unique_ptr<TreeKernels> make_cuda_kernels(Stream& stream, TileRows rows);

}  // namespace shardboost
