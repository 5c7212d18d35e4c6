#include "training/defaults.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <array>
#include <vector>

namespace shardboost {
namespace {

/// More rows bear larger steps and deeper trees.
struct SizeClass {
  Index fewest_rows;
  double learning_rate;
  int depth;
};

constexpr std::array size_classes{
    SizeClass{200'000, 0.2, 8},
    SizeClass{50'000, 0.1, 6},
    SizeClass{0, 0.05, 6},
};

constexpr std::array<std::string_view, 14> tree_parameters{"grow_policy",
                                                           "max_depth",
                                                           "max_leaves",
                                                           "reg_lambda",
                                                           "reg_alpha",
                                                           "gamma",
                                                           "min_child_weight",
                                                           "min_child_samples",
                                                           "subsample",
                                                           "colsample_bytree",
                                                           "colsample_bylevel",
                                                           "colsample_bynode",
                                                           "monotone_constraints",
                                                           "interaction_constraints"};

/// Near the best round on most tables, when there are no held-out rows to find it by.
constexpr int rounds_unwatched = 500;

}  // namespace

Parameters adapt_defaults(const Parameters& given, const Labels& labels, Index features,
                          bool holds_rows_out) {
  Parameters adapted = given;
  if (std::ranges::any_of(tree_parameters,
                          [&](std::string_view name) { return given.is_given(name); })) {
    return adapted;
  }
  const SizeClass size = *std::ranges::find_if(
      size_classes, [&](const SizeClass& one) { return labels.counted_rows() >= one.fewest_rows; });
  // A symmetric tree keeps a whole level's histograms, which for more would take gigabytes.
  if (features <= 4000) adapted.grow_policy = GrowPolicy::symmetric;
  adapted.max_depth = size.depth;

  // Among fewer, a sample would too often lack the only one that matters.
  if (features >= 8) adapted.colsample_bynode = 0.5;
  // Rows that are classified or ranked well have tiny hessians; lambda keeps their leaves small.
  adapted.min_child_weight = 0;
  if (given.learning_rate.given()) return adapted;

  // Softmax doubles its hessians, which halves its steps.
  adapted.learning_rate = size.learning_rate * (labels.objective() == Objective::softmax ? 2 : 1);
  if (!given.rounds && !holds_rows_out) adapted.rounds = rounds_unwatched;
  return adapted;
}

std::string describe_adapted(const Parameters& given, const Parameters& adapted) {
  std::vector<std::string> changes;
  for (const ParameterInfo& info : parameter_table()) {
    const std::optional<std::string> value = adapted.get(info.name);
    if (value && value != given.get(info.name))
      changes.push_back(fmt::format("{} {}", info.name, *value));
  }
  return changes.empty() ? "" : fmt::format("chose {}", fmt::join(changes, ", "));
}

}  // namespace shardboost
