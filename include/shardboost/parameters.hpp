#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <variant>
#include <vector>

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
  /// Unset: stop early if there are held-out rows, else grow `rounds_without_validation`.
  std::optional<int> rounds = std::nullopt;
  std::optional<int> early_stopping_rounds = std::nullopt;
  double learning_rate = 0.1;
  GrowPolicy grow_policy = GrowPolicy::depthwise;
  int max_depth = 6;
  int max_leaves = 0;
  int max_bin = 256;
  double reg_lambda = 1;
  double reg_alpha = 0;
  double gamma = 0;
  double min_child_weight = 1;
  int min_child_samples = 1;
  double max_delta_step = 0;
  double subsample = 1;
  double colsample_bytree = 1;
  double colsample_bylevel = 1;
  double colsample_bynode = 1;
  std::vector<MonotoneConstraint> monotone_constraints = {};
  std::vector<std::vector<FeatureKey>> interaction_constraints = {};
  std::uint64_t seed = 0;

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

  /// The parameters that `set` was called for. It plays no part in comparisons.
  struct Named {
    std::uint64_t bits = 0;
    friend bool operator==(Named /*a*/, Named /*b*/) { return true; }
  };
  Named named = {};

  static constexpr int rounds_without_validation = 100;
  static constexpr int rounds_with_early_stopping = 10'000;
  static constexpr int default_patience = 50;

  /// Sets a parameter from text, by its name or an alias. Throws InputError for a bad value, or for
  /// an unknown name, suggesting the nearest.
  void set(std::string_view name, std::string_view value);
  /// Text that `set` reads back exactly; nothing for a parameter that is unset or an empty list.
  [[nodiscard]] std::optional<std::string> get(std::string_view name) const;
  /// Whether the user chose the value: it came through `set`, or differs from the field's initial
  /// value. Any other may be adapted to the data; so to insist on an initial value, use `set`.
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
