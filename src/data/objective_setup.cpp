#include "data/objective_setup.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <initializer_list>

#include "data/metric_spec.hpp"
#include "data/text.hpp"
#include "shardboost/custom.hpp"

namespace shardboost {
namespace {

/// XGBoost's, which keeps the first steps on rare events from overshooting.
constexpr double poisson_max_delta_step = 0.7;
/// Gains double with each step of relevance, and must stay finite.
constexpr LabelRange exponent_of_gain{0, 31, "from 0 to 31"};

bool scores_by(const Parameters& parameters, std::initializer_list<Metric> metrics) {
  return std::ranges::any_of(MetricSpec::of(parameters), [&](const MetricSpec& spec) {
    return std::ranges::count(metrics, spec.metric) > 0;
  });
}

bool uses_gains(const Parameters& parameters) {
  return parameters.objective == Objective::rank_ndcg || scores_by(parameters, {Metric::ndcg});
}

void check_functions(const Parameters& parameters) {
  const auto& objective = parameters.custom_objective;
  if (objective ? !objective->on_host && !objective->on_device
                : parameters.objective == Objective::custom) {
    throw InputError("the objective custom needs a function that gives its gradients");
  }
  std::vector<std::string> names = parameters.metric;
  for (const auto& metric : parameters.custom_metrics) {
    if (!metric || !metric->score) throw InputError("a custom metric needs a function");
    if (std::ranges::count(names, metric->name) > 0) {
      throw InputError(fmt::format("two metrics are named {}; rename one", quote(metric->name)));
    }
    names.push_back(metric->name);
  }
}

void check_metrics(const Parameters& parameters, Objective objective, int outputs) {
  for (const MetricSpec& spec : MetricSpec::of(parameters)) {
    if (!spec.suits(objective) || (spec.needs_queries() && outputs > 1)) {
      throw InputError(
          fmt::format("the metric {} does not suit the objective {}; choose another, such as {}",
                      spec.name, name(objective), traits(objective).default_metric));
    }
  }
}

void warn_of_unused(const Parameters& parameters, Objective objective,
                    const std::function<void(const std::string&)>& warn) {
  const auto check = [&](std::string_view parameter, Objective owner, bool used_by_others) {
    if (!parameters.get(parameter) || objective == owner || used_by_others) return;
    warn(fmt::format("{} has no effect with the objective {}; it is meant for {}", parameter,
                     name(objective), name(owner)));
  };
  check("scale_pos_weight", Objective::logistic,
        objective == Objective::logistic_fraction || parameters.scale_pos_weight == 1);
  check("quantile_alpha", Objective::quantile, scores_by(parameters, {Metric::quantile}));
  check("huber_slope", Objective::pseudo_huber, scores_by(parameters, {Metric::mphe}));
  check("tweedie_variance_power", Objective::tweedie,
        scores_by(parameters, {Metric::tweedie_deviance, Metric::tweedie_nloglik}));
  check("lambdarank_num_pair_per_sample", Objective::rank_ndcg,
        objective == Objective::rank_pairwise);
  check("ndcg_exp_gain", Objective::rank_ndcg, uses_gains(parameters));
}

void warn_of_overshooting(const Parameters& parameters,
                          const std::function<void(const std::string&)>& warn) {
  // From here on, a step leaves a parabola's minimum at least as far away as it was.
  constexpr double unstable_rate = 2;
  if (parameters.learning_rate < unstable_rate) return;
  warn(fmt::format(
      "with a learning_rate of {}, each tree overshoots and the fit may get worse and worse; "
      "choose 1 or less",
      parameters.learning_rate.value()));
}

}  // namespace

Parameters resolve_objective(Parameters parameters, const Labels& labels,
                             const std::function<void(const std::string&)>& warn) {
  const Objective objective = labels.objective();
  parameters.objective = objective;
  check_functions(parameters);
  const int outputs = outputs_of(parameters, labels);
  check_metrics(parameters, objective, outputs);
  if (scores_by(parameters, {Metric::quantile}) &&
      std::ssize(parameters.quantile_alpha) > outputs) {
    throw InputError(fmt::format("several values of quantile_alpha need the objective {}",
                                 name(Objective::quantile)));
  }
  check_labels(labels, parameters);
  if (warn) {
    warn_of_unused(parameters, objective, warn);
    warn_of_overshooting(parameters, warn);
  }

  if (objective == Objective::poisson && !parameters.is_given("max_delta_step")) {
    parameters.max_delta_step = poisson_max_delta_step;
  }
  if (objective == Objective::quantile && parameters.quantile_alpha.empty()) {
    parameters.quantile_alpha = {default_quantile};
  }
  if (objective == Objective::tweedie && !parameters.tweedie_variance_power) {
    parameters.tweedie_variance_power = default_tweedie_power;
  }
  return parameters;
}

void check_labels(const Labels& labels, const Parameters& parameters) {
  ThreadPool pool(1);
  bool ranks = traits(parameters).target == TargetKind::relevance;
  for (const MetricSpec& spec : MetricSpec::of(parameters)) {
    if (spec.needs_queries() && labels.query_bounds().empty()) {
      throw InputError(
          fmt::format("the metric {} needs a query for each row of {}; name the query column",
                      spec.name, labels.title()));
    }
    const auto present = [](Index rows) { return rows > 0; };
    if (spec.is_area() && std::ranges::count_if(labels.class_rows(), present) < 2) {
      throw InputError(fmt::format(
          "the metric {} needs two classes, but {} has one; add rows or choose another metric",
          spec.name, labels.title()));
    }
    ranks = ranks || spec.needs_queries();
    if (spec.range().low > traits(parameters).range.low) {
      labels.check_range(spec.range(), "the metric " + spec.name, pool,
                         "correct the row or choose another metric");
    }
  }
  if (ranks) labels.check_query_weights();
  if (uses_gains(parameters) && parameters.ndcg_exp_gain.value_or(true)) {
    labels.check_range(exponent_of_gain, "NDCG with a gain of 2^label - 1", pool,
                       "set ndcg_exp_gain to false");
  }
}

}  // namespace shardboost
