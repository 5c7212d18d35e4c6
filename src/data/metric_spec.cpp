#include "data/metric_spec.hpp"

#include <algorithm>
#include <array>
#include <cmath>

#include "data/text.hpp"
#include "shardboost/runtime/error.hpp"

namespace shardboost {
namespace {

/// In the order of `Metric`. The letter after `@` says what may follow it.
constexpr std::array<std::string_view, 20> forms{
    "rmse",
    "rmsle",
    "mae",
    "mape",
    "mphe",
    "quantile",
    "poisson-deviance",
    "gamma-deviance",
    "tweedie-deviance@P",
    "poisson-nloglik",
    "gamma-nloglik",
    "tweedie-nloglik@P",
    "logloss",
    "error@T",
    "mlogloss",
    "merror",
    "auc",
    "aucpr",
    "ndcg@K",
    "map@K",
};

std::string_view stem(std::string_view name) { return name.substr(0, name.find('@')); }

bool allows_argument(std::string_view form, double value) {
  if (form.ends_with("@P")) return value > 1 && value < 2;
  if (form.ends_with("@T")) return value > 0 && value < 1;
  return form.ends_with("@K") && value >= 1 && value <= 1e9 && value == std::trunc(value);
}

}  // namespace

std::optional<MetricSpec> MetricSpec::parse(std::string_view name) {
  MetricSpec spec{.name = std::string(name), .barren_scores_zero = name.ends_with('-')};
  if (spec.barren_scores_zero) name.remove_suffix(1);
  const auto* const form = std::ranges::find(forms, stem(name), stem);
  if (form == forms.end()) return {};
  spec.metric = static_cast<Metric>(form - forms.begin());
  if (spec.barren_scores_zero && !spec.needs_queries()) return {};
  if (name == stem(name)) return spec;
  spec.argument = parse_number<double>(name.substr(stem(name).size() + 1));
  if (!spec.argument || !allows_argument(*form, *spec.argument)) return {};
  return spec;
}

std::vector<MetricSpec> MetricSpec::of(const Parameters& parameters) {
  std::vector<std::string> names = parameters.metric;
  if (names.empty() && parameters.custom_metrics.empty()) {
    names.emplace_back(traits(parameters).default_metric);
  }
  std::vector<MetricSpec> specs;
  for (const std::string& name : names) {
    const auto spec = parse(name);
    if (!spec) throw InputError("unknown metric " + quote(name));
    specs.push_back(*spec);
  }
  return specs;
}

std::string MetricSpec::all_names() {
  std::string names;
  for (const std::string_view form : forms) {
    names += names.empty() ? "" : ", ";
    names += stem(form);
    if (form != stem(form)) names.append("[").append(form.substr(stem(form).size())).append("]");
  }
  return names;
}

bool MetricSpec::suits(Objective objective) const {
  switch (metric) {
    case Metric::logloss:
    case Metric::error:
      return traits(objective).link == Link::logit;
    case Metric::mlogloss:
    case Metric::merror:
      return objective == Objective::softmax;
    case Metric::auc:
    case Metric::aucpr:
      return traits(objective).target == TargetKind::classes;
    default:
      return objective != Objective::softmax;
  }
}

LabelRange MetricSpec::range() const {
  switch (metric) {
    case Metric::rmsle:
      return {.low = std::nextafter(-1.0, 0.0), .words = "above -1"};
    case Metric::gamma_deviance:
    case Metric::gamma_nloglik:
      return above_zero;
    case Metric::poisson_deviance:
    case Metric::poisson_nloglik:
    case Metric::tweedie_deviance:
    case Metric::tweedie_nloglik:
    case Metric::ndcg:
      return from_zero;
    default:
      return {};
  }
}

}  // namespace shardboost
