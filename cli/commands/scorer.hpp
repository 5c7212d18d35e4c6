#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "input/feature_batches.hpp"
#include "output/result_writer.hpp"
#include "shardboost/explain.hpp"
#include "shardboost/predictor.hpp"

namespace shardboost::cli {

/// Turns batches of rows into the columns that `predict` writes.
class Scorer {
 public:
  struct Extras {
    bool shap = false;
    bool leaves = false;
    std::vector<std::string> kept_names;
  };

  Scorer(Predictor predictor, PredictOptions options, Extras extras);

  /// Writes at least once, so that a table of no rows has its header.
  void score(const FeatureBatch& batch, ResultWriter& writer);

 private:
  void score_part(const FeatureBatch& batch, Range rows, ResultWriter& writer);
  void add_shap(const Table& table, ResultColumns& results);
  void add_leaves(const Table& table, ResultColumns& results);
  [[nodiscard]] Meaning meaning() const;

  Predictor predictor_;
  PredictOptions options_;
  Extras extras_;
  std::optional<Explainer> explainer_;
  std::vector<double> predictions_;
  std::vector<double> shap_;
  std::vector<std::int32_t> leaves_;
};

}  // namespace shardboost::cli
