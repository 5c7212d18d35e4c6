#pragma once

#include <filesystem>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "shardboost/training.hpp"

namespace shardboost {

/// The values to try for one parameter: `choices` if there are any, else a range with both ends.
struct Dimension {
  /// Reads a range such as `0.5..1` or `0.001..10:log`, or a list such as `4,6,8`.
  static Dimension parse(std::string_view parameter, std::string_view text);
  /// What `parse` reads.
  [[nodiscard]] std::string text() const;

  std::string parameter;
  double low = 0;
  double high = 0;
  /// Spreads trials evenly over the logarithm.
  bool log = false;
  std::vector<std::string> choices = {};
};

struct TuneOptions {
  static constexpr int default_trials = 50;

  CvOptions cv = {};
  /// The budget: whichever ends first, or `default_trials` if there is neither. The first trial
  /// always finishes, and growing the best one's models comes on top.
  std::optional<int> trials = std::nullopt;
  std::optional<double> seconds = std::nullopt;
  /// If empty, the default space less the parameters that the caller has set.
  std::vector<Dimension> space = {};
  /// Each finished trial is added to this file, and a trial that is found there is not run again.
  /// So a search resumes, or goes on with a larger budget. Other searches may share the file.
  std::optional<std::filesystem::path> journal = std::nullopt;
};

struct Trial {
  int number = 0;
  Parameters parameters;
  /// The pooled score at `rounds`, the best round. NaN if training diverged.
  double score = 0;
  int rounds = 0;
  /// Whether it was ended because it could no longer be expected to win.
  bool dropped = false;
  std::vector<double> curve;
};

/// The cross-validation of the best trial.
struct TuneResult : CvResult {
  std::vector<Trial> trials;
  int best_trial = 0;
  std::vector<Dimension> space;
  /// The best trial's, with its `rounds`: training with them gives `model`.
  Parameters parameters;
};

/// Cross-validates many sets of parameters on the same folds and binned matrix. The first is
/// `start`. Under a budget of trials alone, the result follows from the arguments and the seed.
TuneResult tune(TrainingData data, const Parameters& start, const TuneOptions& options = {});

}  // namespace shardboost
