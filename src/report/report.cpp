#include <fmt/format.h>

#include <algorithm>
#include <numeric>

#include "data/choose_devices.hpp"
#include "data/text.hpp"
#include "report/contents.hpp"
#include "training/binning.hpp"
#include "training/own_resources.hpp"
#include "training/together.hpp"

namespace shardboost {
namespace {

std::vector<report::FeatureShare> feature_shares(const std::vector<Model>& models) {
  std::vector<report::FeatureShare> shares;
  for (const Feature& feature : models.front().schema.features) {
    shares.push_back({.name = feature.name, .categorical = feature.categorical, .least = 1});
  }
  for (const Model& model : models) {
    const std::vector<double> gains = model.importance(Importance::total_gain);
    const double total = std::accumulate(gains.begin(), gains.end(), 0.0);
    for (std::size_t feature = 0; feature < shares.size(); ++feature) {
      const double share = total > 0 ? gains[feature] / total : 0;
      shares[feature].mean += share / static_cast<double>(models.size());
      shares[feature].least = std::min(shares[feature].least, share);
      shares[feature].most = std::max(shares[feature].most, share);
    }
  }
  return shares;
}

Report::Contents gather_here(const CvResult& result, TrainingData data,
                             const Resources& resources) {
  const LabelledTable& table = data.table ? *data.table : data.dataset->contents().labelled;
  const Peers peers(resources.cluster);
  const Index rows = peers.reduce(table.features.rows, ReduceOp::sum);
  if (result.fold_models.empty() || std::ssize(result.oof.values) != rows * result.oof.outputs) {
    throw InputError("a report needs the data that its result came from");
  }
  ThreadPool pool(host_threads(own_resources(resources)));
  const Labels labels = Labels::for_training(table, result.objective, pool, {peers, true});
  const Model& model = result.fold_models.front();
  std::vector<MetricScores> metrics = result.other_metrics;
  metrics.push_back(result);
  return {.objective = result.objective,
          .rows = labels.rows(),
          .target = model.schema.target,
          .classes = model.schema.classes,
          .folds = result.folds,
          .best_round = result.best_round,
          .metrics = std::move(metrics),
          .features = feature_shares(result.fold_models),
          .parameters = model.parameters,
          .sample = report::take_sample(labels, result.oof)};
}

Report::Contents gather(const CvResult& result, TrainingData data, const Resources& resources) {
  return together(resources, [&] { return gather_here(result, data, resources); });
}

}  // namespace

Report::Report(const CvResult& result, TrainingData data, const Resources& resources)
    : contents_(std::make_shared<Contents>(gather(result, data, resources))) {}

Report::Report(const TuneResult& result, TrainingData data, const Resources& resources) {
  Contents contents = gather(result, data, resources);
  contents.parameters = result.parameters;
  contents.search = {result.trials, result.best_trial, result.space};
  for (Trial& trial : contents.search->trials) trial.curve = std::vector<double>();
  contents_ = std::make_shared<Contents>(std::move(contents));
}

std::string Report::summary_text() const {
  const Contents& report = *contents_;
  std::vector<std::pair<std::string, std::string>> lines;
  lines.emplace_back("objective", name(report.objective));
  for (const MetricScores& scores : report.metrics) {
    lines.emplace_back(printable(scores.metric), fmt::format("{:.6g}", scores.score));
    lines.emplace_back("per fold", fmt::format("{:.6g}", fmt::join(scores.fold_scores, "  ")));
  }
  lines.emplace_back("best round", std::to_string(report.best_round));
  if (const auto& search = report.search) {
    lines.emplace_back("best trial", fmt::format("number {} of {} trials", search->best_trial,
                                                 search->trials.size()));
    // All that it takes to train that trial again, since setting one parameter changes defaults.
    for (const ParameterInfo& info : parameter_table()) {
      const std::optional<std::string> value = report.parameters.get(info.name);
      const bool searched = std::ranges::count(search->space, info.name, &Dimension::parameter) > 0;
      const bool shown_above =
          info.name == "objective" || info.name == "metric" || info.name == "rounds";
      if (searched || (value != Parameters().get(info.name) && !shown_above)) {
        lines.emplace_back(info.name, printable(value.value_or("")));
      }
    }
  }
  std::size_t width = 0;
  for (const auto& [label, value] : lines) width = std::max(width, label.size());
  std::string text;
  for (const auto& [label, value] : lines) text += fmt::format("{:<{}}  {}\n", label, width, value);
  return text;
}

}  // namespace shardboost
