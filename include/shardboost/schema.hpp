#pragma once

#include <optional>
#include <string>
#include <vector>

namespace shardboost {

/// The most bins that one feature can have, the bin of missing values included.
inline constexpr int max_feature_bins = 4096;

struct Feature {
  std::string name;
  bool categorical = false;
  /// Sorted, and fewer than `max_feature_bins`. Any other value counts as missing.
  std::vector<std::string> categories = {};
  /// The categories are codes whose names are lost, as in a model of XGBoost 3.0. Only numbers
  /// match them.
  bool coded = false;
  /// The numbers are instants, in seconds since 1970. A named column must then be of dates too.
  bool dates = false;

  friend bool operator==(const Feature&, const Feature&) = default;
};

/// The columns that a model was trained on.
struct Schema {
  std::vector<Feature> features;
  /// False if the names were made up, for a plain array.
  bool named = true;
  std::string target;
  /// Sorted (by value if `numeric_classes`); empty for regression.
  std::vector<std::string> classes;
  bool numeric_classes = false;
  /// Set if training had an offset: the name of its column, which may be empty.
  std::optional<std::string> offset = std::nullopt;
  /// An entry that a sparse matrix leaves out is missing, not zero, as for a model from XGBoost.
  bool absent_is_missing = false;

  friend bool operator==(const Schema&, const Schema&) = default;
};

}  // namespace shardboost
