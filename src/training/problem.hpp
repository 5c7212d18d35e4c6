#pragma once

#include <memory>
#include <optional>
#include <vector>

#include "shardboost/runtime/device_set.hpp"
#include "shardboost/training.hpp"
#include "training/binning.hpp"
#include "training/continuation.hpp"
#include "training/fold_plan.hpp"
#include "training/held_rows.hpp"
#include "tree/constraints.hpp"

namespace shardboost {

/// All that is settled on the host before any device works. Borrows the tables' memory. Each
/// process of a cluster makes one from its own rows, and all come to the same decisions.
struct Problem {
  static Problem for_training(TrainingData data, const Parameters& parameters,
                              const TrainOptions& options);
  static Problem for_folds(TrainingData data, const Parameters& parameters,
                           const CvOptions& options);

  /// Stands for no fold: a fit that trains on all rows and is scored on the validation tables.
  static constexpr int all_rows = -1;

  [[nodiscard]] const Labels& labels() const { return tables.front(); }
  [[nodiscard]] const Peers& peers() const { return labels().part().peers(); }
  [[nodiscard]] Objective objective() const { return labels().objective(); }
  [[nodiscard]] int outputs() const;
  /// The number of sets of rows that a fit is scored on.
  [[nodiscard]] int held_out_sets(int fold) const {
    return fold == all_rows ? static_cast<int>(tables.size()) - 1 : 1;
  }
  /// Every fold's number.
  [[nodiscard]] std::vector<int> fold_numbers() const;
  [[nodiscard]] const Binning& binning_of(int fold) const {
    return fold == all_rows || fold_binnings.empty() ? binning : fold_binnings[fold];
  }

  /// The devices for growing this many models on the table.
  [[nodiscard]] DeviceSet choose_devices(Index fits) const;

  /// Whether every process has the features of all rows, as one that grows whole folds needs.
  [[nodiscard]] bool holds_all_rows() const { return peers().alone() || fetched_all_rows; }
  /// Sees to that. All processes must call it.
  void fetch_all_rows();

  /// This process's share.
  Resources resources;
  std::unique_ptr<ThreadPool> pool;
  /// As the user gave them.
  Parameters given;
  /// With the objective and the defaults for this table.
  Parameters parameters;
  /// Of the training table, and then of each validation table.
  std::vector<Labels> tables;
  Binning binning;
  HeldRows held;
  FeatureConstraints constraints;
  /// None unless the run goes on from a model.
  std::optional<Continuation> continuation;
  /// None for plain training.
  std::unique_ptr<const FoldPlan> folds = nullptr;
  /// Empty unless each fold has its own.
  std::vector<Binning> fold_binnings = {};
  bool fetched_all_rows = false;
  /// For each shard. With less, deep levels are built from their rows alone, and in batches.
  Index histogram_bytes = Index{2} << 30;
};

}  // namespace shardboost
