#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "data/objective_traits.hpp"

namespace shardboost {

/// Metrics of a kind are next to each other, which `MetricSpec` relies on.
enum class Metric : std::uint8_t {
  rmse,
  rmsle,
  mae,
  mape,
  mphe,
  quantile,
  poisson_deviance,
  gamma_deviance,
  tweedie_deviance,
  poisson_nloglik,
  gamma_nloglik,
  tweedie_nloglik,
  logloss,
  error,
  mlogloss,
  merror,
  auc,
  aucpr,
  ndcg,
  map,
};

/// What a metric's name says, as in `ndcg@10`.
struct MetricSpec {
  /// Nothing if the name is unknown, or its argument does not suit it.
  static std::optional<MetricSpec> parse(std::string_view name);
  /// Those of a run whose objective is set, but for the user's own. Throws InputError for a bad
  /// one.
  static std::vector<MetricSpec> of(const Parameters& parameters);
  /// The forms of all names, for messages.
  static std::string all_names();

  [[nodiscard]] bool higher_is_better() const { return metric >= Metric::auc; }
  [[nodiscard]] bool needs_queries() const { return metric >= Metric::ndcg; }
  [[nodiscard]] bool is_area() const { return metric == Metric::auc || metric == Metric::aucpr; }
  [[nodiscard]] bool is_for_classes() const {
    return metric >= Metric::logloss && metric <= Metric::aucpr;
  }
  [[nodiscard]] bool is_likelihood() const {
    return metric >= Metric::poisson_nloglik && metric <= Metric::tweedie_nloglik;
  }
  [[nodiscard]] bool suits(Objective objective) const;
  [[nodiscard]] LabelRange range() const;

  std::string name;
  Metric metric = Metric::rmse;
  /// The number after `@`.
  std::optional<double> argument = std::nullopt;
  /// A query with no relevant row scores 0 instead of 1: the name ends in `-`.
  bool barren_scores_zero = false;
};

}  // namespace shardboost
