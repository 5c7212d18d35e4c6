#include <fmt/format.h>

#include <algorithm>
#include <limits>
#include <numeric>

#include "data/text.hpp"
#include "model/model_check.hpp"
#include "model/xgboost/categories.hpp"
#include "model/xgboost/objective.hpp"
#include "model/xgboost/tree_reader.hpp"
#include "shardboost/xgboost.hpp"

namespace shardboost {
namespace xgboost {
namespace {

/// Keep an edited count from taking all memory.
constexpr Index max_features = Index{1} << 20;
constexpr Index max_unnamed_categories = Index{1} << 22;

/// A list with an entry for each feature, which XGBoost may leave empty.
std::optional<Field> by_feature(const Field& parent, std::string_view name, Index features) {
  if (!parent.has(name) || parent[name].size() == 0) return std::nullopt;
  if (parent[name].size() != features) parent[name].refuse("an entry for each feature");
  return parent[name];
}

/// For each feature, one more than the largest code that a split lists; 0 if none is on it.
std::vector<Index> codes_in_use(const Field& trees, Index features) {
  std::vector<Index> counts(features);
  for (Index index = 0; index < trees.size(); ++index) {
    const Field tree = trees.at(index);
    const Index stated = tree["tree_param"]["num_feature"].integer(0, max_features);
    if (stated > features) throw InputError("a tree has more features than the model");
    for_each_category_list(tree, [&](Index node, const std::vector<Index>& codes) {
      if (tree["left_children"].at(node).number() < 0) return;  // Pruned.
      Index& count = counts[tree["split_indices"].at(node).integer(0, features - 1)];
      count = std::max(count, codes.empty() ? 1 : std::ranges::max(codes) + 1);
    });
  }
  return counts;
}

/// Codes stand for themselves. The file does not say how many there were, and those that no split
/// lists go left rather than with the missing values, so there is room for many more.
std::vector<std::string> names_of_codes(Index in_use) {
  constexpr Index in_a_byte = 255;
  const Index count =
      in_use == 0 ? 0 : std::clamp<Index>(2 * in_use, in_a_byte, max_feature_bins - 1);
  std::vector<std::string> names(count);
  for (Index code = 0; code < count; ++code) names[code] = std::to_string(code);
  return names;
}

/// Sorts the names into the feature's categories. Returns the position of each.
std::vector<std::int32_t> set_categories(const std::vector<std::string>& names, Feature& feature) {
  feature.categories = names;
  std::ranges::sort(feature.categories);
  std::vector<std::int32_t> positions;
  for (const std::string& name : names) {
    const auto place = std::ranges::lower_bound(feature.categories, name);
    positions.push_back(static_cast<std::int32_t>(place - feature.categories.begin()));
  }
  return positions;
}

/// Returns the positions of each feature's codes among its categories.
std::vector<std::vector<std::int32_t>> read_features(const Field& learner, const Field& forest,
                                                     Schema& schema) {
  const Index count = learner["learner_model_param"]["num_feature"].integer(1, max_features);
  const auto names = by_feature(learner, "feature_names", count);
  const auto types = by_feature(learner, "feature_types", count);
  const auto encodings =
      forest.has("cats") ? by_feature(forest["cats"], "enc", count) : std::nullopt;
  const std::vector<Index> in_use = codes_in_use(forest["trees"], count);
  schema.named = names.has_value();

  std::vector<std::vector<std::int32_t>> positions;
  Index unnamed = 0;
  for (Index k = 0; k < count; ++k) {
    Feature& feature = schema.features.emplace_back();
    feature.name = names ? names->at(k).text() : fmt::format("f{}", k);
    feature.categorical = in_use[k] > 0 || (types && types->at(k).text() == "c");
    std::vector<std::string> categories;
    if (encodings) categories = read_category_names(encodings->at(k));
    feature.coded = categories.empty() && in_use[k] > 0;
    if (feature.coded) {
      categories = names_of_codes(in_use[k]);
      unnamed += std::ssize(categories);
    }
    if (std::max(in_use[k], std::ssize(categories)) >= max_feature_bins) {
      throw Unsupported(fmt::format("the feature {} has more than {} categories",
                                    quote(feature.name), max_feature_bins - 1));
    }
    if (unnamed > max_unnamed_categories) throw Unsupported("it has too many categories in all");
    positions.push_back(set_categories(categories, feature));
  }
  return positions;
}

/// XGBoost's estimators predict with the best round of a run that stopped early, and its `Booster`
/// with all rounds. The file says which of them saved it.
Index trees_that_predict(const Field& learner, const Field& forest, int outputs) {
  const Index all = forest["trees"].size();
  if (!learner.has("attributes")) return all;
  const Field attributes = learner["attributes"];
  if (!attributes.has("scikit_learn") || !attributes.has("best_iteration")) return all;
  const Index rounds = attributes["best_iteration"].integer(0, all - 1) + 1;
  if (forest.has("iteration_indptr")) return forest["iteration_indptr"].at(rounds).integer(0, all);
  const Field shape = forest["gbtree_model_param"];
  const Index side_by_side =
      shape.has("num_parallel_tree") ? shape["num_parallel_tree"].integer(1, all) : 1;
  return std::min(all, rounds * side_by_side * outputs);
}

/// A forest's round has several trees for each output in turn, which become as many of our rounds.
void read_trees(const Field& forest, Index count, const std::optional<Field>& weights,
                TreeReader reader, Model& model) {
  const Field trees = forest["trees"];
  if (forest["gbtree_model_param"]["num_trees"].integer(0, std::numeric_limits<int>::max()) !=
      trees.size()) {
    trees.refuse(R"(as many trees as "num_trees" says)");
  }
  model.trees.resize(count);
  std::vector<Index> rounds(model.outputs());
  for (Index index = 0; index < count; ++index) {
    Tree tree = reader.read(trees.at(index), weights ? weights->at(index).number() : 1);
    const Index output = forest["tree_info"].at(index).integer(0, model.outputs() - 1);
    const Index place = rounds[output]++ * model.outputs() + output;
    if (place >= count) forest["tree_info"].refuse("as many trees for each output");
    model.trees[place] = std::move(tree);
  }
}

Model read_model(const Field& learner) {
  const Field booster = learner["gradient_booster"];
  if (booster["name"].text() == "gblinear") throw Unsupported("it is linear, and has no trees");
  const Field forest = booster.has("gbtree") ? booster["gbtree"]["model"] : booster["model"];
  // Dropout weighs each tree.
  std::optional<Field> weights;
  for (const Field& parent : {booster, forest}) {
    if (parent.has("weight_drop") && parent["weight_drop"].size() > 0) {
      weights = parent["weight_drop"];
    }
  }

  Model model;
  model.schema.absent_is_missing = true;
  read_objective(learner, model);
  auto positions = read_features(learner, forest, model.schema);
  read_trees(forest, trees_that_predict(learner, forest, model.outputs()), weights,
             {model.schema, std::move(positions)}, model);
  if (model.rounds() > 0) model.parameters.rounds = model.rounds();
  check_model(model);
  return model;
}

}  // namespace
}  // namespace xgboost

Model from_xgboost(std::string_view bytes) {
  try {
    const xgboost::Json document = xgboost::parse_document(bytes);
    return xgboost::read_model(xgboost::Field(document, "the file")["learner"]);
  } catch (const xgboost::Unsupported& error) {
    throw InputError(fmt::format("cannot use this XGBoost model: {}", error.what()));
  } catch (const InputError& error) {
    throw InputError(fmt::format("the XGBoost model is damaged: {}", error.what()));
  }
}

}  // namespace shardboost
