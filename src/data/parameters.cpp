#include "shardboost/parameters.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <functional>
#include <utility>

#include "data/objective_traits.hpp"
#include "data/parameters_lists.hpp"
#include "data/parameters_scalars.hpp"
#include "data/text.hpp"
#include "shardboost/runtime/error.hpp"
#include "shardboost/schema.hpp"
#include "shardboost/suggest.hpp"

namespace shardboost {
namespace {

// In the order of the enumerations.
constexpr auto objective_names = [] {
  std::array<std::string_view, objective_traits.size()> names;
  std::ranges::transform(objective_traits, names.begin(), &ObjectiveTraits::name);
  return names;
}();
constexpr std::array<std::string_view, 3> grow_policy_names{"depthwise", "lossguide", "symmetric"};

constexpr Real positive{};
constexpr Real not_negative{.zero_allowed = true};
constexpr Real fraction{.high = 1};

template <class Field>
Field value_of(const Field& field) {
  return field;
}

template <class T>
T value_of(const Setting<T>& field) {
  return field;
}

/// A row of the table: what users see of a parameter, and the way to its field.
struct ParameterEntry {
  ParameterInfo info;
  /// Whether the text was an allowed value.
  std::function<bool(Parameters&, std::string_view)> set;
  std::function<std::optional<std::string>(const Parameters&)> get;
  /// Whether it has a value that nobody chose.
  std::function<bool(const Parameters&)> is_default;

  template <class Field, class Kind>
  ParameterEntry(std::string_view name, std::vector<std::string_view> aliases,
                 Field Parameters::* field, Kind kind, std::string_view help)
      : info{name, std::move(aliases), Kind::type, std::string(kind.words()), help},
        set([=](Parameters& parameters, std::string_view text) {
          const auto value = Kind::parse(trimmed(text));
          if (!value || !kind.allows(*value)) return false;
          parameters.*field = typename Kind::Value(*value);
          return true;
        }),
        get([=](const Parameters& parameters) -> std::optional<std::string> {
          const std::optional<typename Kind::Value> value = value_of(parameters.*field);
          if (!value) return {};
          if constexpr (requires { value->empty(); }) {
            if (value->empty()) return {};
          }
          return std::string(Kind::text(*value));
        }),
        is_default([=](const Parameters& parameters) {
          if constexpr (requires { (parameters.*field).given(); })
            return !(parameters.*field).given();
          return false;
        }) {}
};

const std::vector<ParameterEntry>& entries() {
  using P = Parameters;
  // clang-format off
  static const std::vector<ParameterEntry> table{
      {"objective", {}, &P::objective, Choice<Objective, objective_names>{},
       "The loss to minimise. Unset, the target decides."},
      {"metric", {"eval_metric"}, &P::metric, MetricList{},
       "How held-out rows are scored; the last one stops a run. Unset, the objective decides."},
      {"rounds", {"n_estimators", "num_boost_round", "num_round"}, &P::rounds, Whole{},
       "Boosting rounds. Unset, a run with held-out rows stops early."},
      {"early_stopping_rounds", {}, &P::early_stopping_rounds, Whole{},
       "Stop after this many rounds with no better held-out score, and keep the best round."},
      {"learning_rate", {"eta"}, &P::learning_rate, positive,
       "The factor on each tree's leaves."},
      {"grow_policy", {}, &P::grow_policy, Choice<GrowPolicy, grow_policy_names>{},
       "depthwise splits level by level and lossguide the best leaf first; symmetric gives all "
       "nodes of a level one split."},
      {"max_depth", {}, &P::max_depth, Whole{.low = 0, .high = max_tree_depth},
       "The most splits from a tree's root to a leaf; 0 sets no limit, though none is deeper "
       "than 64."},
      {"max_leaves", {}, &P::max_leaves, Whole{.low = 0},
       "The most leaves in a tree; 0 sets no limit."},
      {"max_bin", {}, &P::max_bin, Whole{.low = 2, .high = max_feature_bins},
       "The most bins of a numeric feature, the bin of missing values included."},
      {"reg_lambda", {"lambda"}, &P::reg_lambda, not_negative,
       "The L2 penalty on leaf values."},
      {"reg_alpha", {"alpha"}, &P::reg_alpha, not_negative,
       "The L1 penalty on leaf values."},
      {"gamma", {"min_split_loss"}, &P::gamma, not_negative,
       "The least loss that a split must remove."},
      {"min_child_weight", {}, &P::min_child_weight, not_negative,
       "The least sum of hessians in a leaf."},
      {"min_child_samples", {}, &P::min_child_samples, Whole{},
       "The fewest rows in a leaf."},
      {"max_delta_step", {}, &P::max_delta_step, not_negative,
       "The largest leaf value before the learning rate; 0 sets no limit. count:poisson takes "
       "0.7."},
      {"subsample", {}, &P::subsample, fraction,
       "The share of rows drawn for each round."},
      {"colsample_bytree", {}, &P::colsample_bytree, fraction,
       "The share of features drawn for each tree."},
      {"colsample_bylevel", {}, &P::colsample_bylevel, fraction,
       "The share of a tree's features drawn for each level."},
      {"colsample_bynode", {}, &P::colsample_bynode, fraction,
       "The share of a level's features drawn for each node."},
      {"monotone_constraints", {}, &P::monotone_constraints, MonotoneList{},
       "The features with which predictions may only rise (1) or only fall (-1)."},
      {"interaction_constraints", {}, &P::interaction_constraints, InteractionList{},
       "The groups of features that may share a path from a root to a leaf."},
      {"seed", {"random_state"}, &P::seed, Seed{},
       "Decides every random draw, the folds included."},
      {"scale_pos_weight", {}, &P::scale_pos_weight, positive,
       "A factor on the training weight of the last of two classes. Unset, 1."},
      {"quantile_alpha", {}, &P::quantile_alpha, QuantileList{},
       "The quantiles to predict, each with trees of its own. Unset, the median."},
      {"huber_slope", {}, &P::huber_slope, positive,
       "The error at which the pseudo-Huber loss turns linear. Unset, it follows the errors."},
      {"tweedie_variance_power", {}, &P::tweedie_variance_power, TweediePower{},
       "Near 1 the Tweedie loss is like Poisson's, and near 2 like gamma's. Unset, 1.5."},
      {"lambdarank_num_pair_per_sample", {}, &P::lambdarank_num_pair_per_sample, Whole{},
       "Ranking pairs this many top rows of a query with all its others. Unset, 32."},
      {"ndcg_exp_gain", {}, &P::ndcg_exp_gain, Truth{},
       "Whether a row's gain in NDCG is 2^label - 1 rather than its label. Unset, true."},
  };
  // clang-format on
  return table;
}

const ParameterEntry& entry_named(std::string_view name) {
  std::vector<std::string> known;
  for (const ParameterEntry& entry : entries()) {
    const auto& aliases = entry.info.aliases;
    if (entry.info.name == name || std::ranges::count(aliases, name) != 0) return entry;
    known.emplace_back(entry.info.name);
    known.insert(known.end(), aliases.begin(), aliases.end());
  }
  throw InputError("unknown parameter " + quote(name) + did_you_mean(name, known));
}

}  // namespace

std::string_view name(Objective objective) { return traits(objective).name; }

void Parameters::set(std::string_view name, std::string_view value) {
  const ParameterEntry& entry = entry_named(name);
  if (!entry.set(*this, value)) {
    throw InputError(fmt::format("{} must be {}, not {}", name, entry.info.range, quote(value)));
  }
}

std::optional<std::string> Parameters::get(std::string_view name) const {
  return entry_named(name).get(*this);
}

bool Parameters::is_given(std::string_view name) const {
  const ParameterEntry& entry = entry_named(name);
  return entry.get(*this) && !entry.is_default(*this);
}

Parameters Parameters::for_model() const {
  Parameters kept = *this;
  kept.custom_objective = nullptr;
  kept.custom_metrics.clear();
  for (const ParameterEntry& entry : entries()) {
    if (entry.is_default(kept)) entry.set(kept, entry.get(kept).value_or(""));
  }
  return kept;
}

void Parameters::validate() const {
  if (custom_objective && !objective) {
    throw InputError(
        "a custom objective needs `objective` too: custom, or the one whose outputs it shares");
  }
  // A field is valid if `set` would take it, so the two cannot disagree.
  Parameters scratch;
  for (const ParameterEntry& entry : entries()) {
    if (const auto value = entry.get(*this)) scratch.set(entry.info.name, *value);
  }
}

const std::vector<ParameterInfo>& parameter_table() {
  static const std::vector<ParameterInfo> table = [] {
    std::vector<ParameterInfo> infos;
    for (const ParameterEntry& entry : entries()) infos.push_back(entry.info);
    return infos;
  }();
  return table;
}

}  // namespace shardboost
