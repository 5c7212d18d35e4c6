#pragma once

#include <cstdint>
#include <filesystem>
#include <optional>
#include <string>
#include <vector>

#include "shardboost/dataset.hpp"
#include "shardboost/folds.hpp"
#include "shardboost/model.hpp"
#include "shardboost/observer.hpp"
#include "shardboost/predictor.hpp"

namespace shardboost {

/// A file that a run saves its state to, in one step, and goes on from if it is there. That gives
/// the model and the curves of an unbroken run, on any devices. Needs a table, not a Dataset.
struct CheckpointOptions {
  std::filesystem::path path;
  /// Between two saves; 0 saves at every chance. There is always one at the end.
  double seconds = 60;
};

struct TrainOptions {
  /// Rows to score each round on. The last metric on the last of them can stop the run early.
  std::vector<LabelledTable> validation = {};
  /// A model to go on from: `rounds` counts the new rounds, and parameters that are not given are
  /// its own. Needs a table, not a Dataset. Borrowed.
  const Model* init_model = nullptr;
  Resources resources = {};
  Observer observer = {};
  std::optional<CheckpointOptions> checkpoint = std::nullopt;
};

/// One metric on one validation set, after each round.
struct Curve {
  int validation_set = 0;
  std::string metric;
  std::vector<double> scores;
};

struct TrainResult {
  /// Ends at the best round if it stopped early.
  Model model;
  /// The last of `curves`; `curve` is empty without validation rows.
  std::string metric;
  std::vector<double> curve;
  std::vector<Curve> curves;
};

TrainResult train(TrainingData data, const Parameters& parameters,
                  const TrainOptions& options = {});

struct CvOptions {
  Folds folds = {};
  bool refit = true;
  /// Gives each fold cuts and categories from its own training rows, and so a binned matrix of its
  /// own. Needs a table, not a Dataset.
  bool strict_bins = false;
  Resources resources = {};
  Observer observer = {};
};

/// One metric on the rows that the folds test.
struct MetricScores {
  std::string metric;
  bool higher_is_better = false;
  /// Over the predictions of all folds together, at the best round.
  double score = 0;
  std::vector<double> fold_scores;
  /// The same after each round.
  std::vector<double> curve;
  std::vector<std::vector<double>> fold_curves;
};

/// Its own scores are those of the last metric, which stops the run.
struct CvResult : MetricScores {
  Objective objective = Objective::squared_error;
  /// The number of rounds in every model here.
  int best_round = 0;
  /// In words, such as "5 stratified folds".
  std::string folds;
  int repeats = 1;
  std::vector<MetricScores> other_metrics;
  /// For each repeat and row, the first fold that tests the row, or -1.
  std::vector<std::int32_t> fold_ids;
  /// In input order, shaped and scaled like `Model::predict`: the mean over the folds that test the
  /// row, or NaN if none does.
  Predictions oof;
  std::vector<Model> fold_models;
  /// Trained on all rows, if `refit`.
  std::optional<Model> model;
};

/// Bins the table once and grows all folds together. They stop at one round.
CvResult cross_validate(TrainingData data, const Parameters& parameters,
                        const CvOptions& options = {});

/// The mean of the predictions of models with the same outputs, such as those of the folds.
Predictions predict_mean(const std::vector<Model>& models, const Table& table,
                         const PredictOptions& options = {});
/// The same for models that are compiled already, to serve many tables.
Predictions predict_mean(const std::vector<Predictor>& predictors, const Table& table,
                         const PredictOptions& options = {});

}  // namespace shardboost
