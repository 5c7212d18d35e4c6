#include "training/agreement.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "shardboost/custom.hpp"
#include "training/text_hash.hpp"

namespace shardboost {
namespace {

const char* given_or_not(bool given) { return given ? "given" : "not given"; }

template <class T>
std::string value_or_not_given(const std::optional<T>& value) {
  return value ? fmt::to_string(*value) : given_or_not(false);
}

void require_same_call(const Peers& peers, std::string_view call, const Parameters& parameters,
                       const Resources& resources) {
  std::vector<Fact> facts = facts_of(parameters);
  facts.insert(facts.begin(), {"the call", std::string(call)});
  // A default may be adapted to the table, and the same value is not if the user gave it.
  for (const ParameterInfo& info : parameter_table()) {
    facts.push_back({std::string(info.name), given_or_not(parameters.is_given(info.name))});
  }
  facts.push_back({"queries_may_span", fmt::to_string(resources.queries_may_span)});
  peers.require_same(facts);
}

std::string describe_splits(const std::vector<RowSplit>& splits) {
  Message rows;
  for (const RowSplit& split : splits) rows.put(split.train, split.test);
  return splits.empty() ? given_or_not(false) : hash_text(rows.bytes());
}

}  // namespace

std::vector<Fact> facts_of(const Parameters& parameters) {
  std::vector<Fact> facts;
  for (const ParameterInfo& info : parameter_table()) {
    facts.push_back({std::string(info.name), value_or_not_given(parameters.get(info.name))});
  }
  std::vector<std::string> metrics;
  for (const auto& metric : parameters.custom_metrics) {
    if (metric) metrics.push_back(metric->name + (metric->higher_is_better ? " (higher)" : ""));
  }
  facts.push_back({"the custom objective", given_or_not(parameters.custom_objective != nullptr)});
  facts.push_back({"the list of custom metrics", fmt::format("[{}]", fmt::join(metrics, ", "))});
  return facts;
}

void require_same_request(const Peers& peers, const Parameters& parameters,
                          const TrainOptions& options) {
  if (peers.alone()) return;
  require_same_call(peers, "train", parameters, options.resources);
  peers.require_same({{"the number of validation sets", fmt::to_string(options.validation.size())},
                      {"the checkpoint", given_or_not(options.checkpoint.has_value())},
                      {"the model to go on from", options.init_model != nullptr
                                                      ? hash_text(options.init_model->to_json())
                                                      : given_or_not(false)}});
}

void require_same_request(const Peers& peers, const Parameters& parameters,
                          const CvOptions& options) {
  if (peers.alone()) return;
  require_same_call(peers, "cv or tune", parameters, options.resources);
  const Folds& folds = options.folds;
  peers.require_same({{"the number of folds", value_or_not_given(folds.count)},
                      {"the fold method", std::string(Folds::method_name(folds.method))},
                      {"the number of repeats", fmt::to_string(folds.repeats)},
                      {"the group", given_or_not(folds.group.has_value())},
                      {"the time", given_or_not(folds.time.has_value())},
                      {"the gap", fmt::to_string(folds.gap)},
                      {"the fold column", given_or_not(folds.column.has_value())},
                      {"the list of each fold's rows", describe_splits(folds.splits)},
                      {"refit", fmt::to_string(options.refit)},
                      {"strict_bins", fmt::to_string(options.strict_bins)}});
}

void require_same_search(const Peers& peers, const TuneOptions& options) {
  std::vector<std::string> space;
  space.reserve(options.space.size());
  for (const Dimension& one : options.space) space.push_back(one.parameter + "=" + one.text());
  peers.require_same({{"trials", value_or_not_given(options.trials)},
                      {"seconds", value_or_not_given(options.seconds)},
                      {"the space", fmt::format("[{}]", fmt::join(space, " "))},
                      {"the journal", given_or_not(options.journal.has_value())}});
}

}  // namespace shardboost
