#pragma once

#include <cstdint>
#include <vector>

#include "metric/scored_rows.hpp"
#include "shardboost/runtime/buffer.hpp"
#include "shardboost/runtime/communicator.hpp"
#include "training/shard_rows.hpp"

namespace shardboost {

/// What a fit starts from. Only its own training rows decide it.
struct FitStart {
  double centre = 0;
  double scale = 1;
  std::vector<float> intercepts;
  /// Over all shards.
  Index training_rows = 0;
  /// For robust objectives: larger errors add no more to `Shape::spread`. Labels span less than 4.
  float outlying_error = 4;
};

/// One set of rows that a fit is scored on, packed, in device memory.
struct HeldOutSet {
  Buffer<float> labels;
  /// Empty if all are 1.
  Buffer<float> weights;
  /// Empty if there are none.
  Buffer<double> offsets;
  /// As in ScoredRows.
  std::vector<Index> query_bounds;
  /// Ascending positions among the shard's rows.
  Buffer<std::uint32_t> rows;
};

/// One fold's view of a shard's targets. All trials on that fold share it.
struct FoldTargets {
  int fold = 0;
  FitStart start;
  /// In device memory, for each row: its weight over their mean if the fold trains on it, else 0.
  const float* weights = nullptr;
  /// In the fit's units; see `Link`.
  const float* labels = nullptr;
  /// To be added to the margins. Null if there are none, or if the labels have lost them.
  const float* offsets = nullptr;
  std::vector<HeldOutSet> held_out;

  /// One of `held_out`, less what only a fit knows: its pool, its part and its margins.
  [[nodiscard]] ScoredRows scored_rows(std::size_t set) const;
};

/// One shard's targets, as some folds see them.
class Targets {
 public:
  /// All shards of `team` must ask for the same folds, each of which may be `Problem::all_rows`.
  Targets(Shard team, const Problem& problem, const ShardRows& rows, const std::vector<int>& folds);

  [[nodiscard]] bool has(int fold) const;
  [[nodiscard]] const FoldTargets& of(int fold) const;

 private:
  std::vector<FoldTargets> folds_;
  Buffer<float> weights_;
  Buffer<float> labels_;
  Buffer<float> offsets_;
};

}  // namespace shardboost
