#pragma once

#include <optional>
#include <string>
#include <vector>

#include "report/sample.hpp"
#include "shardboost/report.hpp"

namespace shardboost {
namespace report {

struct FeatureShare {
  std::string name;
  bool categorical = false;
  /// Its share of a fold model's total gain, over the folds.
  double mean = 0;
  double least = 0;
  double most = 0;
};

struct Search {
  /// Without their curves.
  std::vector<Trial> trials;
  int best_trial = 0;
  std::vector<Dimension> space;
};

}  // namespace report

struct Report::Contents {
  /// The one that stopped the run.
  [[nodiscard]] const MetricScores& main_metric() const { return metrics.back(); }

  Objective objective;
  Index rows;
  std::string target;
  std::vector<std::string> classes;
  std::string folds;
  int best_round;
  std::vector<MetricScores> metrics;
  std::vector<report::FeatureShare> features;
  Parameters parameters;
  report::Sample sample;
  std::optional<report::Search> search = std::nullopt;
};

}  // namespace shardboost
