#include "model/xgboost/objective.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <limits>

#include "data/objective_traits.hpp"
#include "data/text.hpp"
#include "objective/exact_math.hpp"

namespace shardboost::xgboost {
namespace {

/// Keeps an edited count from taking all memory.
constexpr Index max_outputs = Index{1} << 16;

Objective objective_named(std::string_view name) {
  // These differ from ours only in training, or in giving a label for a probability.
  if (name == "reg:linear") return Objective::squared_error;
  if (name == "multi:softmax") return Objective::softmax;
  if (name == "rank:map") return Objective::rank_pairwise;
  if (name == "reg:squaredlogerror" || name == "binary:logitraw") return Objective::custom;
  const auto* const found = std::ranges::find(objective_traits, name, &ObjectiveTraits::name);
  if (found == objective_traits.end()) {
    throw Unsupported(fmt::format("shardboost has no objective {}", quote(name)));
  }
  return static_cast<Objective>(found - objective_traits.begin());
}

/// The double that a float's shortest text spells: 0.1, and not 0.10000000149.
double as_written(float value) { return parse_number<double>(number_text(value)).value_or(value); }

void read_parameters(const Field& objective, Parameters& parameters) {
  parameters.objective = objective_named(objective["name"].text());
  if (objective.has("pseudo_huber_param")) {
    parameters.huber_slope = as_written(objective["pseudo_huber_param"]["huber_slope"].number());
  } else if (parameters.objective == Objective::tweedie) {
    parameters.tweedie_variance_power =
        as_written(objective["tweedie_regression_param"]["tweedie_variance_power"].number());
  } else if (parameters.objective == Objective::quantile) {
    for (const float alpha : objective["quantile_loss_param"]["quantile_alpha"].numbers()) {
      parameters.quantile_alpha.push_back(as_written(alpha));
    }
    if (!std::ranges::is_sorted(parameters.quantile_alpha)) {
      throw Unsupported("its quantiles do not ascend; train it with quantile_alpha in order");
    }
  }
}

/// In XGBoost's single precision, since its rounding of a probability near 1 is part of the model.
float margin_of(const Field& field, float base_score, Link link) {
  if (link == Link::identity || link == Link::softmax) return base_score;
  const float positive = link == Link::logit ? 1 / base_score - 1 : base_score;
  if (!std::isnormal(positive) || positive < 0) field.refuse("a value that the objective can give");
  return link == Link::logit ? -exact::log(positive) : exact::log(positive);
}

Json objective_of(const Model& model) {
  const Parameters& parameters = model.parameters;
  const Objective objective = parameters.objective.value_or(Objective::squared_error);
  Json json{{"name", name(objective == Objective::custom ? Objective::squared_error : objective)}};
  switch (objective) {
    case Objective::softmax:
      json["softmax_multiclass_param"]["num_class"] = std::to_string(model.outputs());
      break;
    case Objective::pseudo_huber:
      json["pseudo_huber_param"]["huber_slope"] = number_text(parameters.huber_slope.value_or(1));
      break;
    case Objective::quantile:
      json["quantile_loss_param"]["quantile_alpha"] =
          parameters.get("quantile_alpha").value_or(number_text(default_quantile));
      break;
    case Objective::poisson:
      json["poisson_regression_param"]["max_delta_step"] = "0.7";
      break;
    case Objective::tweedie:
      json["tweedie_regression_param"]["tweedie_variance_power"] =
          number_text(parameters.tweedie_variance_power.value_or(default_tweedie_power));
      break;
    case Objective::rank_ndcg:
    case Objective::rank_pairwise:
      json["lambdarank_param"]["ndcg_exp_gain"] =
          parameters.ndcg_exp_gain.value_or(true) ? "1" : "0";
      break;
    case Objective::absolute_error:
      break;
    default:
      json["reg_loss_param"]["scale_pos_weight"] =
          number_text(parameters.scale_pos_weight.value_or(1));
  }
  return json;
}

}  // namespace

void read_objective(const Field& learner, Model& model) {
  read_parameters(learner["objective"], model.parameters);
  const Field shape = learner["learner_model_param"];
  if (traits(model.parameters).target == TargetKind::classes) {
    const bool softmax = model.parameters.objective == Objective::softmax;
    const Index classes = softmax ? shape["num_class"].integer(2, max_outputs) : 2;
    for (Index k = 0; k < classes; ++k) model.schema.classes.push_back(std::to_string(k));
    model.schema.numeric_classes = true;
  }
  const int outputs = output_count(model.parameters, model.schema.classes.size());
  const Index targets = shape.has("num_target") ? shape["num_target"].integer(0, max_outputs) : 1;
  if (std::max(targets, shape["num_class"].integer(0, max_outputs)) > outputs) {
    throw Unsupported("it has several targets; train a model for each");
  }

  const Field base_score = shape["base_score"];
  std::vector<float> scores = base_score.numbers();
  if (scores.size() == 1) scores.assign(outputs, float{scores[0]});
  if (std::ssize(scores) != outputs) base_score.refuse("one value, or one for each output");
  for (const float score : scores) {
    model.intercepts.push_back(margin_of(base_score, score, traits(model.parameters).link));
  }
}

std::vector<double> write_objective(const Model& model, Json& learner) {
  std::vector<double> margins;
  margins.reserve(model.intercepts.size());
  for (const float intercept : model.intercepts) {
    margins.push_back(model.centre + model.scale * intercept);
  }
  // Most base scores stand for a margin of 0. A link would round any other, older versions take
  // only one for all outputs, and XGBoost drops it when it is given an offset.
  const Link link = traits(model.parameters).link;
  float base_score = link == Link::logit ? 0.5F : link == Link::log ? 1.0F : 0.0F;
  if (link == Link::identity && model.outputs() == 1 && !model.schema.offset &&
      std::abs(margins[0]) <= std::numeric_limits<float>::max()) {
    base_score = static_cast<float>(margins[0]);
    margins[0] -= base_score;
  }
  const bool softmax = link == Link::softmax;
  learner["objective"] = objective_of(model);
  learner["learner_model_param"] = {{"base_score", fmt::format("{:.8E}", base_score)},
                                    {"boost_from_average", "0"},
                                    {"num_class", std::to_string(softmax ? model.outputs() : 0)},
                                    {"num_feature", std::to_string(model.schema.features.size())},
                                    {"num_target", std::to_string(softmax ? 1 : model.outputs())}};
  return margins;
}

}  // namespace shardboost::xgboost
