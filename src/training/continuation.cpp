#include "training/continuation.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <iterator>
#include <unordered_map>

#include "data/text.hpp"
#include "objective/objectives.hpp"
#include "shardboost/predictor.hpp"
#include "training/targets.hpp"

namespace shardboost {
namespace {

void check_targets(const Model& earlier, const Schema& found, const Parameters& parameters) {
  if (parameters.objective != earlier.parameters.objective ||
      parameters.quantile_alpha != earlier.parameters.quantile_alpha) {
    throw InputError(fmt::format("a model goes on with its own objective and quantiles, here {}",
                                 earlier.parameters.get("objective").value_or("")));
  }
  if (found.classes != earlier.schema.classes) {
    throw InputError(fmt::format("the model has the classes {}, but the data has {}",
                                 quote_some(earlier.schema.classes), quote_some(found.classes)));
  }
  if (found.offset.has_value() != earlier.schema.offset.has_value()) {
    throw InputError(earlier.schema.offset ? "the model was trained with an offset; give one"
                                           : "the model was trained without an offset; give none");
  }
}

/// Adds a column's new categories to a feature's if there is room, and returns the new positions of
/// the old ones.
std::vector<std::int32_t> add_categories(Feature& feature, const std::vector<std::string>& found) {
  std::vector<std::string> all;
  std::ranges::set_union(feature.categories, found, std::back_inserter(all));
  if (std::ssize(all) >= max_feature_bins || feature.coded) all = feature.categories;
  std::vector<std::int32_t> positions;
  positions.reserve(feature.categories.size());
  for (const std::string& category : feature.categories) {
    positions.push_back(
        static_cast<std::int32_t>(std::ranges::lower_bound(all, category) - all.begin()));
  }
  feature.categories = std::move(all);
  return positions;
}

/// Predicts the bare sums of the model's trees.
Predictor predictor_of_sums(Model model) {
  model.centre = 0;
  model.scale = 1;
  model.schema.offset.reset();
  return Predictor(std::move(model));
}

/// Adds a leaf of each tree of `options.rounds`, in order and in single precision, as training did.
void add_leaves(std::vector<double>& sums, const Predictor& predictor, const Table& table,
                PredictOptions options) {
  constexpr Index most_leaves = Index{1} << 26;
  const Model& model = predictor.model();
  const Index outputs = model.outputs();
  const Range all = options.rounds.value_or(Range{});
  const Index step = divide_up(most_leaves, std::ssize(sums));
  for (Index first = all.begin; first < all.end; first += step) {
    options.rounds = {first, std::min(first + step, all.end)};
    const std::vector<std::int32_t> leaves = predictor.leaves(table, options);
    const Index trees = predictor.leaves_per_row(options);
    for (Index row = 0; row < table.rows; ++row) {
      for (Index tree = 0; tree < trees; ++tree) {
        const TreeNode& leaf =
            model.trees[first * outputs + tree].nodes[leaves[row * trees + tree]];
        double& sum = sums[row * outputs + tree % outputs];
        sum = static_cast<float>(sum) + leaf.value;
      }
    }
  }
}

}  // namespace

Parameters Continuation::parameters_for(const Model& earlier, const Parameters& given) {
  Parameters parameters = given;
  for (const ParameterInfo& info : parameter_table()) {
    if (info.name == "rounds" || given.is_given(info.name)) continue;
    if (const auto value = earlier.parameters.get(info.name)) parameters.set(info.name, *value);
  }
  return parameters;
}

Continuation::Continuation(Model earlier, const Schema& found, const Parameters& parameters)
    : earlier_(std::move(earlier)) {
  check_targets(earlier_, found, parameters);
  std::unordered_map<std::string_view, const Feature*> columns;
  for (const Feature& column : found.features) columns.emplace(column.name, &column);
  const bool by_name = found.named && earlier_.schema.named;

  std::vector<Feature>& features = earlier_.schema.features;
  std::vector<std::vector<std::int32_t>> moves(features.size());
  for (std::size_t k = 0; k < features.size(); ++k) {
    if (!features[k].categorical) continue;
    // A column that is absent is reported when the features are matched.
    const Feature* column = by_name                     ? columns[features[k].name]
                            : k < found.features.size() ? &found.features[k]
                                                        : nullptr;
    moves[k] = add_categories(features[k],
                              column != nullptr ? column->categories : std::vector<std::string>());
  }
  for (Tree& tree : earlier_.trees) {
    for (const TreeNode& node : tree.nodes) {
      for (int k = node.first_category; k < node.first_category + node.category_count; ++k) {
        tree.categories[k] = moves[node.feature][tree.categories[k]];
      }
    }
  }
}

void Continuation::score(const std::vector<const Table*>& tables, const std::vector<Labels>& labels,
                         const PredictOptions& options, const Continuation* origin) {
  const Predictor predictor = predictor_of_sums(earlier_);
  // That run rounded the origin's sums into its own units, which a walk of all trees would not.
  const auto sums_after_origin = [&](std::size_t table) {
    const Sums& before = origin->sums_[table];
    std::vector<double> sums(tables[table]->rows * earlier_.outputs());
    const Index first = (labels[table].part().own().begin - before.first_row) * earlier_.outputs();
    for (Index k = 0; k < std::ssize(sums); ++k) {
      sums[k] = origin->in_units(before.values[first + k], earlier_.centre, earlier_.scale);
    }
    PredictOptions later = options;
    later.rounds = {origin->rounds(), rounds()};
    add_leaves(sums, predictor, *tables[table], later);
    return sums;
  };
  for (std::size_t table = 0; table < tables.size(); ++table) {
    std::vector<double> sums;
    if (tables[table]->rows > 0) {
      sums = origin != nullptr ? sums_after_origin(table)
                               : predictor.predict(*tables[table], options).values;
    }
    // Rows may have moved to the process that has the start of their query.
    if (!labels[table].query_bounds().empty()) {
      sums = labels[table].part().peers().concatenate(std::move(sums));
    }
    sums_.push_back({labels[table].held().begin, std::move(sums)});
  }
}

Span<const double> Continuation::sums_of(std::size_t table, Index row) const {
  const Index outputs = earlier_.outputs();
  return {&sums_[table].values[(row - sums_[table].first_row) * outputs], outputs};
}

/// Exact if the units are the same, as they are on the same rows.
float Continuation::in_units(double sum, double centre, double scale) const {
  return narrow((earlier_.centre - centre) / scale + earlier_.scale / scale * sum);
}

void Continuation::start_margins(Stream& stream, const ShardRows& rows, const FitStart& start,
                                 float* margins) const {
  // Beyond this, single precision would leave little of one model or the other.
  constexpr double widest_ratio = 1e4;
  // A model from XGBoost has no scale, but its intercept shows the size of its targets.
  const double largest_intercept = earlier_.scale * std::abs(earlier_.intercepts.front());
  const double shift = std::abs(earlier_.centre - start.centre);
  if (shift > widest_ratio * std::max(earlier_.scale, largest_intercept) ||
      earlier_.scale > widest_ratio * widest_ratio * start.scale) {
    throw InputError(
        "the targets are on another scale than those that the model was trained on; give them in "
        "the same units, or train a new model");
  }
  const Index outputs = earlier_.outputs();
  for (std::size_t table = 0; table < sums_.size(); ++table) {
    const Range part = rows.part(table);
    if (part.size() == 0) continue;
    const double* sums = sums_of(table, part.begin).data();
    for (Index output = 0; output < outputs; ++output) {
      stream.upload_planes(margins + output * rows.pitch() + rows.start(table),
                           {.count = part.size(), .element_bytes = sizeof(float)},
                           [&](Range block, std::byte* bytes, std::size_t /*pitch*/) {
                             auto* out = reinterpret_cast<float*>(bytes);
                             for (Index row = block.begin; row < block.end; ++row) {
                               *out++ = in_units(sums[row * outputs + output], start.centre,
                                                 start.scale);
                             }
                           });
    }
  }
}

Model Continuation::complete(Model grown) const {
  std::vector<Tree> trees = earlier_.trees;
  const double factor = earlier_.scale / grown.scale;
  for (Tree& tree : trees) {
    for (TreeNode& node : tree.nodes) {
      node.value = narrow(node.value * factor);
      node.gain = static_cast<float>(std::min(node.gain * factor * factor, 1e38));
    }
  }
  std::ranges::move(grown.trees, std::back_inserter(trees));
  grown.trees = std::move(trees);
  grown.parameters.rounds = grown.rounds();
  for (int output = 0; output < grown.outputs(); ++output) {
    grown.intercepts[output] = in_units(earlier_.intercepts[output], grown.centre, grown.scale);
  }
  return grown;
}

}  // namespace shardboost
