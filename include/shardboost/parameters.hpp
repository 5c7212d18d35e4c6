#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <variant>
#include <vector>

#include "shardboost/setting.hpp"

namespace shardboost {

enum class Objective : std::uint8_t {
  squared_error,
  logistic,
  softmax,
  absolute_error,
  pseudo_huber,
  quantile,
  logistic_fraction,  ///< `reg:logistic`, for targets from 0 to 1.
  poisson,
  gamma,
  tweedie,
  rank_ndcg,
  rank_pairwise,
  custom,  ///< The user's own, with one output whose margin is the prediction.
};
enum class GrowPolicy : std::uint8_t { depthwise, lossguide, symmetric };

/// XGBoost's name, such as `binary:logistic`.
std::string_view name(Objective objective);

/// The most splits from a root to a leaf.
inline constexpr int max_tree_depth = 64;

/// A feature's name, or its position among the features, from 0.
using FeatureKey = std::variant<std::string, int>;

struct MonotoneConstraint {
  FeatureKey feature;
  /// 1 if predictions may only rise with the feature, -1 if they may only fall, 0 if they are free.
  int direction = 0;

  friend bool operator==(const MonotoneConstraint&, const MonotoneConstraint&) = default;
};

// See shardboost/custom.hpp.
struct CustomObjective;
struct CustomMetric;

/// All that decides a model, apart from the data. `parameter_table()` describes each field.
struct Parameters {
  /// Unset: the target decides.
  std::optional<Objective> objective = std::nullopt;
  /// Empty: the objective's own. The last one stops a run.
  std::vector<std::string> metric = {};
  /// Unset: stop early if there are held-out rows. Else 500 where the run chooses the trees and the
  /// rate, and otherwise `rounds_without_validation`.
  std::optional<int> rounds = std::nullopt;
  std::optional<int> early_stopping_rounds = std::nullopt;
  Setting<double> learning_rate = by_default(0.1);
  Setting<GrowPolicy> grow_policy = by_default(GrowPolicy::depthwise);
  Setting<int> max_depth = by_default(6);
  Setting<int> max_leaves = by_default(0);
  Setting<int> max_bin = by_default(256);
  Setting<double> reg_lambda = by_default(1.0);
  Setting<double> reg_alpha = by_default(0.0);
  Setting<double> gamma = by_default(0.0);
  Setting<double> min_child_weight = by_default(1.0);
  Setting<int> min_child_samples = by_default(1);
  Setting<double> max_delta_step = by_default(0.0);
  Setting<double> subsample = by_default(1.0);
  Setting<double> colsample_bytree = by_default(1.0);
  Setting<double> colsample_bylevel = by_default(1.0);
  Setting<double> colsample_bynode = by_default(1.0);
  std::vector<MonotoneConstraint> monotone_constraints = {};
  std::vector<std::vector<FeatureKey>> interaction_constraints = {};
  Setting<std::uint64_t> seed = by_default<std::uint64_t>(0);

  // Each of these serves only some objectives and metrics.
  std::optional<double> scale_pos_weight = std::nullopt;
  std::vector<double> quantile_alpha = {};
  std::optional<double> huber_slope = std::nullopt;
  std::optional<double> tweedie_variance_power = std::nullopt;
  std::optional<int> lambdarank_num_pair_per_sample = std::nullopt;
  std::optional<bool> ndcg_exp_gain = std::nullopt;

  /// Replaces the gradients of `objective`, which must be set. A model keeps neither of these.
  std::shared_ptr<const CustomObjective> custom_objective = nullptr;
  /// Scored after those that `metric` names.
  std::vector<std::shared_ptr<const CustomMetric>> custom_metrics = {};

  static constexpr int rounds_without_validation = 100;
  static constexpr int rounds_with_early_stopping = 10'000;
  static constexpr int default_patience = 50;

  /// Sets a parameter from text, by its name or an alias. Throws InputError for a bad value, or for
  /// an unknown name, suggesting the nearest.
  void set(std::string_view name, std::string_view value);
  /// Text that `set` reads back exactly; nothing for a parameter that is unset or an empty list.
  [[nodiscard]] std::optional<std::string> get(std::string_view name) const;
  /// Whether the user chose the value. Others may be adapted to the data.
  [[nodiscard]] bool is_given(std::string_view name) const;
  /// As a model keeps them: all count as given, and the user's functions are gone.
  [[nodiscard]] Parameters for_model() const;
  /// Throws InputError if a field is out of its range.
  void validate() const;

  friend bool operator==(const Parameters&, const Parameters&) = default;
};

struct ParameterInfo {
  /// `get` gives a bare word for a choice, and JSON for all others. `json` stands for lists, maps
  /// and truth values, which `set` also takes in plainer forms.
  enum class Type : std::uint8_t { integer, real, choice, json };

  std::string_view name;
  std::vector<std::string_view> aliases;
  Type type;
  /// The allowed values, in words.
  std::string range;
  std::string_view help;
};

/// The one description of the parameters, behind validation, flags, Python and the model file.
const std::vector<ParameterInfo>& parameter_table();

}  // namespace shardboost
