#pragma once

#include <array>
#include <cstdint>
#include <limits>
#include <string_view>

#include "shardboost/parameters.hpp"

namespace shardboost {

/// How margins become predictions. It also settles a fit's units, in which its labels are
/// - identity: (target - offset - centre) / scale if the fit `standardises`, else the target;
/// - log: target / exp(centre), where the divisor is a power of two;
/// - logit and softmax: the fraction, or the position of the class.
enum class Link : std::uint8_t { identity, logit, log, softmax };

/// The targets that an objective or a metric can take.
struct LabelRange {
  double low = std::numeric_limits<double>::lowest();
  double high = std::numeric_limits<double>::max();
  /// Empty if all numbers will do.
  std::string_view words = {};
};

inline constexpr LabelRange fractions{0, 1, "from 0 to 1"};
inline constexpr LabelRange from_zero{.low = 0, .words = "of 0 or more"};
inline constexpr LabelRange above_zero{.low = std::numeric_limits<double>::denorm_min(),
                                       .words = "above 0"};

enum class TargetKind : std::uint8_t {
  quantity,  ///< Shifting or scaling it does the same to the best predictions.
  number,
  classes,
  relevance,
};

struct ObjectiveTraits {
  std::string_view name;
  Link link;
  TargetKind target;
  LabelRange range;
  std::string_view default_metric;
};

/// In the order of `Objective`.
inline constexpr std::array<ObjectiveTraits, 13> objective_traits{{
    {"reg:squarederror", Link::identity, TargetKind::quantity, {}, "rmse"},
    {"binary:logistic", Link::logit, TargetKind::classes, {}, "logloss"},
    {"multi:softprob", Link::softmax, TargetKind::classes, {}, "mlogloss"},
    {"reg:absoluteerror", Link::identity, TargetKind::quantity, {}, "mae"},
    {"reg:pseudohubererror", Link::identity, TargetKind::quantity, {}, "mphe"},
    {"reg:quantileerror", Link::identity, TargetKind::quantity, {}, "quantile"},
    {"reg:logistic", Link::logit, TargetKind::number, fractions, "logloss"},
    {"count:poisson", Link::log, TargetKind::number, from_zero, "poisson-deviance"},
    {"reg:gamma", Link::log, TargetKind::number, above_zero, "gamma-deviance"},
    {"reg:tweedie", Link::log, TargetKind::number, from_zero, "tweedie-deviance"},
    {"rank:ndcg", Link::identity, TargetKind::relevance, from_zero, "ndcg@32"},
    {"rank:pairwise", Link::identity, TargetKind::relevance, {}, "ndcg@32"},
    {"custom", Link::identity, TargetKind::number, {}, "rmse"},
}};

constexpr const ObjectiveTraits& traits(Objective objective) {
  return objective_traits.at(static_cast<std::size_t>(objective));
}

inline const ObjectiveTraits& traits(const Parameters& parameters) {
  return traits(parameters.objective.value_or(Objective::squared_error));
}

/// Whether fits take the offsets from their targets, and centre and scale what is left.
inline bool standardises(const Parameters& parameters) {
  return traits(parameters).target == TargetKind::quantity && !parameters.custom_objective;
}

/// What the parameters that serve only some objectives and metrics mean while they are unset.
inline constexpr double default_quantile = 0.5;
inline constexpr double default_tweedie_power = 1.5;
inline constexpr int default_ranked_rows = 32;

/// Trees in a round.
inline int output_count(const Parameters& parameters, std::size_t classes) {
  if (parameters.objective == Objective::softmax) return static_cast<int>(classes);
  const bool several =
      parameters.objective == Objective::quantile && !parameters.quantile_alpha.empty();
  return several ? static_cast<int>(parameters.quantile_alpha.size()) : 1;
}

}  // namespace shardboost
