#include <fmt/format.h>

#include <algorithm>

#include "data/text.hpp"
#include "model/model_check.hpp"
#include "model/xgboost/objective.hpp"
#include "model/xgboost/precision.hpp"
#include "model/xgboost/tree_writer.hpp"
#include "shardboost/xgboost.hpp"

namespace shardboost {
namespace xgboost {
namespace {

void write_features(const Schema& schema, Json& learner, XgboostExport& result) {
  std::vector<std::string> names;
  std::vector<std::string> types;
  std::vector<std::string> refused;
  for (const Feature& feature : schema.features) {
    names.push_back(feature.name);
    types.emplace_back(feature.categorical ? "c" : "float");
    const bool plain = printable(feature.name) == feature.name;
    if (!plain || feature.name.find_first_of("[]<") != std::string::npos) {
      refused.push_back(feature.name);
    }
  }
  if (!refused.empty()) {
    result.warnings.push_back(fmt::format(
        "XGBoost takes no [, ], < or control character in a name, as in {}, so the export has no "
        "names: give it the columns in the order of training",
        quote_some(refused)));
  }
  if (!schema.named || !refused.empty()) names.clear();
  learner["feature_names"] = names;
  learner["feature_types"] = types;
}

Json write_forest(const Model& model, const CategoryCodes& categories, std::vector<double> shifts) {
  // A model with no rounds gets one of bare leaves, to carry the shifts.
  const Tree bare_leaf{.nodes = {{.cover = 1}}, .categories = {}};
  const Index count = Index{std::max(model.rounds(), 1)} * model.outputs();
  Json trees;
  std::vector<Index> outputs;
  std::vector<Index> round_bounds{0};
  for (Index id = 0; id < count; ++id) {
    outputs.push_back(id % model.outputs());
    trees.push_back(write_tree(model, model.trees.empty() ? bare_leaf : model.trees[id], categories,
                               std::exchange(shifts[outputs.back()], 0)));
    trees.back()["id"] = id;
    if (outputs.back() == model.outputs() - 1) round_bounds.push_back(id + 1);
  }
  Json forest{
      {"cats", categories.member},
      {"gbtree_model_param", {{"num_parallel_tree", "1"}, {"num_trees", std::to_string(count)}}},
      {"iteration_indptr", round_bounds},
      {"tree_info", outputs}};
  forest["trees"] = std::move(trees);
  return forest;
}

std::vector<std::string> notes_on(const Model& model, const CategoryCodes& categories) {
  const Schema& schema = model.schema;
  std::vector<std::string> notes;
  if (!schema.absent_is_missing) {
    notes.emplace_back(
        "XGBoost reads absent entries of sparse input as missing, where this model reads zeros; "
        "give it dense input");
  }
  if (schema.offset) notes.emplace_back("give XGBoost the offset as base_margin");
  if (!categories.recoded.empty()) {
    notes.push_back(fmt::format(
        "XGBoost 3.1 or later matches a data frame's categories by name; in any other input, {} "
        "must hold positions among the sorted categories",
        quote_some(categories.recoded)));
  }
  for (std::size_t k = 0; k < schema.classes.size(); ++k) {
    if (schema.classes[k] == std::to_string(k)) continue;
    notes.push_back(fmt::format("XGBoost numbers the classes from 0, in the order {}",
                                quote_some(schema.classes)));
    break;
  }
  if (model.parameters.objective == Objective::softmax && model.outputs() == 2) {
    notes.emplace_back("XGBoost gives the probabilities of both classes, and not only the last's");
  }
  if (model.parameters.objective == Objective::quantile && model.outputs() > 1) {
    notes.emplace_back("sort each row of XGBoost's quantiles, which may cross where ours do not");
  }
  return notes;
}

XgboostExport write_model(const Model& model) {
  XgboostExport result;
  result.warnings = check_precision(model);
  const CategoryCodes categories(model.schema);
  result.notes = notes_on(model, categories);

  Json document{{"version", {3, 1, 0}}};
  Json& learner = document["learner"];
  learner["attributes"] = Json::object();
  write_features(model.schema, learner, result);
  std::vector<double> shifts = write_objective(model, learner);
  learner["gradient_booster"]["name"] = "gbtree";
  learner["gradient_booster"]["model"] = write_forest(model, categories, std::move(shifts));
  result.json = document.dump();
  return result;
}

}  // namespace
}  // namespace xgboost

XgboostExport to_xgboost(const Model& model) {
  try {
    check_model(model);
    return xgboost::write_model(model);
  } catch (const InputError& error) {
    throw InputError(fmt::format("cannot export the model to XGBoost: {}", error.what()));
  }
}

}  // namespace shardboost
