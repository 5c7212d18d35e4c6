#include <nlohmann/json.hpp>

#include "report/contents.hpp"
#include "report/diagnostics.hpp"

namespace shardboost {
namespace {

using Json = nlohmann::ordered_json;

Json columns_of(const report::Points& points, const char* x_name, const char* y_name) {
  Json columns = {{x_name, Json::array()}, {y_name, Json::array()}};
  for (const auto [x, y] : points) {
    columns[x_name].push_back(x);
    columns[y_name].push_back(y);
  }
  return columns;
}

struct DiagnosticsJson {
  Json operator()(std::monostate /*nothing*/) const { return Json::object(); }

  Json operator()(const report::TwoClasses& found) const {
    return {{"auc", found.auc},
            {"average_precision", found.average_precision},
            {"roc", columns_of(found.roc, "false_positive_rate", "true_positive_rate")},
            {"precision_recall", columns_of(found.precision_recall, "recall", "precision")},
            {"calibration", columns_of(found.calibration, "predicted", "actual")}};
  }

  Json operator()(const report::ManyClasses& found) const {
    Json classes;
    for (const auto [share, precision, recall] : found.classes) {
      classes.push_back({{"share", share}, {"precision", precision}, {"recall", recall}});
    }
    return {{"accuracy", found.accuracy},
            {"classes", classes},
            {"confusion", {{"classes", found.shown}, {"shares", found.confusion}}},
            {"calibration", columns_of(found.calibration, "predicted", "actual")}};
  }

  Json operator()(const report::Quantities& found) const {
    report::Points means;
    Json residuals;
    for (const auto& bin : found.bins) {
      means.push_back({bin.predicted, bin.actual});
      residuals.push_back(bin.residuals);
    }
    return {{"r_squared", found.r_squared},
            {"calibration", columns_of(means, "predicted", "actual")},
            {"residuals", {{"levels", report::Quantities::levels}, {"quantiles", residuals}}}};
  }

  Json operator()(const report::Rankings& found) const {
    return {{"relevance", columns_of(found.relevance, "rank", "mean_label")}};
  }
};

template <class Wanted>
Json parameter_values(const Parameters& parameters, Wanted wanted) {
  Json values = Json::object();
  for (const ParameterInfo& info : parameter_table()) {
    if (const auto text = parameters.get(info.name); text && wanted(info.name)) {
      values[std::string(info.name)] =
          info.type == ParameterInfo::Type::choice ? Json(*text) : Json::parse(*text);
    }
  }
  return values;
}

Json all_values(const Parameters& parameters) {
  return parameter_values(parameters, [](std::string_view) { return true; });
}

Json summary(const Report::Contents& report) {
  const MetricScores& scores = report.main_metric();
  Json json = {{"objective", name(report.objective)},
               {"metric", scores.metric},
               {"score", scores.score},
               {"fold_scores", scores.fold_scores},
               {"best_round", report.best_round},
               {"rows", report.rows},
               {"features", report.features.size()},
               {"folds", report.folds}};
  for (const MetricScores& each : report.metrics) json["scores"][each.metric] = each.score;
  if (report.search) {
    json["best_trial"] = report.search->best_trial;
    json["parameters"] = all_values(report.parameters);
  }
  return json;
}

void add_search(const report::Search& search, Json& json) {
  Json space = Json::object();
  for (const Dimension& dimension : search.space) space[dimension.parameter] = dimension.text();
  const auto is_searched = [&](std::string_view name) { return space.contains(name); };
  for (const Trial& trial : search.trials) {
    json["trials"].push_back({{"number", trial.number},
                              {"score", trial.score},
                              {"rounds", trial.rounds},
                              {"dropped", trial.dropped},
                              {"parameters", parameter_values(trial.parameters, is_searched)}});
  }
  json["space"] = space;
}

std::string text_of(const Json& json, int indent) {
  return json.dump(indent, ' ', /*ensure_ascii=*/true, Json::error_handler_t::replace) + "\n";
}

}  // namespace

std::string Report::summary_json() const { return text_of(summary(*contents_), -1); }

std::string Report::json() const {
  const Contents& report = *contents_;
  Json json = summary(report);
  json["target"] = report.target;
  json["classes"] = report.classes;
  for (const report::FeatureShare& feature : report.features) {
    json["columns"].push_back({{"name", feature.name},
                               {"categorical", feature.categorical},
                               {"importance", feature.mean}});
  }
  json["parameters"] = all_values(report.parameters);
  json["curve"] = report.main_metric().curve;
  for (const MetricScores& scores : report.metrics) {
    json["metrics"][scores.metric] = {{"higher_is_better", scores.higher_is_better},
                                      {"score", scores.score},
                                      {"fold_scores", scores.fold_scores},
                                      {"curve", scores.curve},
                                      {"fold_curves", scores.fold_curves}};
  }
  const auto classes = static_cast<int>(report.classes.size());
  json["diagnostics"] = std::visit(DiagnosticsJson(), report::diagnose(report.sample, classes));
  json["diagnostics"]["rows"] = report.sample.outcomes.size();
  if (report.search) add_search(*report.search, json);
  return text_of(json, 2);
}

}  // namespace shardboost
