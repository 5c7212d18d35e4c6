#include "tree/tree_shape.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <bit>

#include "shardboost/runtime/error.hpp"

namespace shardboost {

TreeShape TreeShape::of(const Parameters& parameters, Index rows) {
  const bool symmetric = parameters.grow_policy == GrowPolicy::symmetric;
  const auto leaves = static_cast<std::uint32_t>(parameters.max_leaves);
  std::uint32_t depth = parameters.max_depth == 0 ? max_tree_depth : parameters.max_depth.value();
  if (leaves == 1) throw InputError("max_leaves must be 2 or more, or 0 for no limit");
  if (leaves > 0) depth = std::min(depth, symmetric ? std::bit_width(leaves) - 1 : leaves - 1);
  if (symmetric && depth > max_symmetric_depth) {
    throw InputError(
        fmt::format("a symmetric tree has every node of every level, so max_depth "
                    "must be from 1 to {}",
                    max_symmetric_depth));
  }
  if (symmetric && parameters.min_child_samples > 1) {
    throw InputError(
        "a symmetric tree splits every node of a level, so it cannot honour "
        "min_child_samples; use min_child_weight, or another grow_policy");
  }
  const bool budget_binds =
      !symmetric && leaves > 0 && leaves < std::min(rows, Index{1} << std::min(depth, 31U));
  const bool monotone = std::ranges::any_of(parameters.monotone_constraints,
                                            [](const auto& one) { return one.direction != 0; });
  return {.max_depth = depth,
          .max_splits = budget_binds ? leaves - 1 : 0,
          .unbudgeted = !budget_binds,
          .min_rows = parameters.min_child_samples > 1 ? parameters.min_child_samples.value() : 0,
          .best_first = parameters.grow_policy == GrowPolicy::lossguide,
          .symmetric = symmetric,
          .constrained = monotone || parameters.reg_alpha > 0 || parameters.max_delta_step > 0 ||
                         parameters.min_child_samples > 1};
}

TreeShape TreeShape::with(const TreeShape& other) const {
  return {.max_depth = std::max(max_depth, other.max_depth),
          .max_splits = std::max(max_splits, other.max_splits),
          .unbudgeted = unbudgeted || other.unbudgeted,
          .min_rows = std::max(min_rows, other.min_rows),
          .best_first = best_first || other.best_first,
          .symmetric = symmetric || other.symmetric,
          .constrained = constrained || other.constrained};
}

Index TreeShape::most_splits() const {
  return unbudgeted ? (Index{1} << std::min(max_depth, 31U)) - 1 : max_splits;
}

}  // namespace shardboost
