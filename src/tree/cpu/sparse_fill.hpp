#pragma once

#include <memory>
#include <vector>

#include "shardboost/runtime/thread_pool.hpp"
#include "tree/cpu/fill.hpp"
#include "tree/kernels.hpp"

namespace shardboost::cpu {

/// Builds the sparse tiles of histograms from their rows' bundles and entries, all but the common
/// bins.
class SparseFiller {
 public:
  SparseFiller(Stream& stream, const Growth& growth);

  void fill(const Growth& growth, JobBatch batch, ThreadPool& pool);

 private:
  struct Part {
    std::uint32_t job;
    Range rows;
    /// Its place in `spare_`, or -1 for a job's first part, which fills the job's own slot.
    Index spare;
  };
  /// A code's cell in its slab of bundles, and its bin's among the sparse tiles.
  struct CodeCell {
    std::uint32_t from;
    std::uint32_t to;
  };
  struct Room {
    SlabCells slab;
    DenseFiller filler;
  };

  void add_bundles(NodeRows node, int worker, GradientSum* cells);

  std::vector<Part> parts_;
  std::vector<GradientSum> spare_;

  /// Bundles are filled as dense features are, in tiles of their own.
  std::vector<Tile> tiles_;
  std::vector<Stack> stacks_;
  Buffer<std::uint8_t> bytes_;
  TileRows rows_{};
  /// For each of those tiles.
  std::vector<std::vector<CodeCell>> code_cells_;
  /// For each thread.
  std::vector<std::unique_ptr<Room>> rooms_;
};

}  // namespace shardboost::cpu
