#pragma once

#include <memory>
#include <optional>
#include <vector>

#include "data/binned_matrix.hpp"
#include "model/walk.hpp"
#include "runtime/phase_clock.hpp"
#include "shardboost/runtime/communicator.hpp"
#include "shardboost/tree.hpp"
#include "tree/constraints.hpp"
#include "tree/kernels.hpp"
#include "tree/leaf_budget.hpp"
#include "tree/level_search.hpp"

namespace shardboost {

/// Trees that grow together, in device memory.
struct WaveGradients {
  Index trees;
  /// `pitch` for each tree.
  const GradientSum* gradients;
  Index pitch;
  /// Each tree's sum over all shards.
  const GradientSum* sums;
  const TreeRules* rules;
};

/// What a Grower must be ready for.
struct GrowthLimits {
  /// In a round.
  Index trees;
  /// All that they have among them.
  Span<const TreeShape> shapes;
  const FeatureConstraints& constraints;
  /// In all shards.
  Index global_rows;
  /// The most for histograms, unless a single one is larger.
  Index histogram_bytes;
  /// If not, trees only change the margins, and are never brought to the host.
  bool keep_trees;
};

/// Grows trees on one shard, in step with the other shards' growers.
class Grower {
 public:
  /// What each row and tree of a wave takes: its gradients, and its places in two row lists.
  static constexpr Index bytes_per_wave_row = sizeof(GradientSum) + 2 * sizeof(std::uint32_t);

  Grower(Shard shard, const BinMap& map, const BinnedMatrix& matrix, const GrowthLimits& limits,
         PhaseClock& clock);

  /// The most trees in a wave; the same on all shards.
  [[nodiscard]] Index wave_trees() const { return wave_trees_; }

  /// Grows a wave's trees, which need `shape` between them, and adds their leaves to the margins of
  /// all rows: a pitch for each tree.
  void grow(const WaveGradients& wave, TreeShape shape, float* margins);

  /// The trees grown since the last call, in order. Only rank 0 gets them.
  std::vector<Tree> take_trees();

 private:
  void choose_wave_size(const GrowthLimits& limits);
  void prepare_for(TreeShape shape);
  [[nodiscard]] bool worth_keeping(Index nodes) const;
  void find_splits(Index max_jobs, std::uint32_t first_slot, bool keep);
  void count_rows(JobBatch batch);
  void build_and_add_up(const Growth& growth, JobBatch batch);
  void fill_common_bins(const Growth& growth, JobBatch batch);
  const std::uint64_t* sum_counts(const std::uint64_t* counts, Index size);
  /// Makes room for a level of up to `nodes` nodes, and for their children.
  void reserve_level(Index nodes);
  Level read_level();
  void collect_trees();

  Shard shard_;
  PhaseClock& clock_;
  const BinMap& map_;
  HistogramLayout layout_;
  bool keep_trees_;
  Index wave_trees_ = 1;

  Buffer<Tile> tiles_;
  Buffer<ListedFeature> listed_;
  Buffer<FeatureAccess> features_;
  Buffer<std::uint32_t> sparse_cells_;
  Buffer<Stack> stacks_;
  Buffer<std::uint8_t> tile_rows_;
  std::unique_ptr<TreeKernels> kernels_;

  Buffer<Level> level_;
  Buffer<TreeEntry> entries_;
  Buffer<std::uint64_t> listed_rows_;
  Buffer<HistogramJob> jobs_;
  Buffer<Route> routes_;
  Buffer<std::uint64_t> route_counts_;
  Buffer<std::uint64_t> global_route_counts_;
  Buffer<Split> splits_;
  Buffer<GradientSum> histograms_;
  Buffer<std::uint32_t> row_lists_;

  // Only for the shapes and constraints that need them.
  Buffer<std::uint32_t> feature_groups_;
  /// A hessian of 1 for each row, and the histograms of those.
  Buffer<GradientSum> ones_;
  Buffer<GradientSum> row_counts_;

  std::optional<LeafBudget> leaf_budget_;
  std::optional<LevelSearch> level_search_;

  /// Nodes stay on the device for many rounds, so that its host need not wait for each tree.
  Buffer<Node> nodes_;
  Buffer<Branch> branches_;
  Buffer<std::uint32_t> sets_;
  Index max_stored_nodes_ = 0;
  std::vector<Tree> collected_;

  Growth growth_;
};

}  // namespace shardboost
