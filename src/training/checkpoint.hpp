#pragma once

#include <map>
#include <string>
#include <string_view>
#include <vector>

#include "shardboost/model.hpp"

namespace shardboost {

/// The state of a training run after some rounds. It holds nothing of devices or processes.
struct Checkpoint {
  static constexpr int format_version = 1;

  /// A line of JSON, the model file, and a line with a hash of both.
  [[nodiscard]] std::string to_text() const;
  /// Throws InputError for text that is not a whole checkpoint of a known version.
  static Checkpoint from_text(std::string_view text);

  /// All that decided its trees: the data's fingerprint and each parameter, by name.
  std::map<std::string, std::string> facts;
  /// For each round of the run, each validation set's metrics.
  std::vector<std::vector<double>> scores;
  /// With every round so far, also those after the best and those of a model that it went on from.
  Model model;
};

}  // namespace shardboost
