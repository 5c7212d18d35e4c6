#include "model/walk_costs.hpp"

#include <algorithm>
#include <cmath>

#include "model/binned_trees.hpp"
#include "model/cpu/level_plan.hpp"
#include "shardboost/runtime/vector_isa.hpp"

namespace shardboost {

WalkCosts::WalkCosts(const Model& model)
    : features_(static_cast<double>(model.schema.features.size())) {
  if (model.trees.empty()) return;
  const auto trees = static_cast<double>(model.trees.size());
  const auto nodes = static_cast<double>(count_nodes(model));
  splits_ = (nodes - trees) / 2;
  levels_ = std::log2(nodes / trees + 1) - 1;
}

WalkCosts::Estimate WalkCosts::estimate(Index rows, Index trees, bool in_place) const {
  // Nanoseconds.
  const VectorIsa isa = vector_isa();
  const double read_cell = in_place ? 0.15 : 1.5;
  const double bin_cell = isa == VectorIsa::avx512 ? 0.55 : 3;
  const double row_step = 0.85;
  const double tile_step = isa == VectorIsa::avx512 ? 0.05 : isa == VectorIsa::avx2 ? 0.15 : 0.5;
  const double prepare_cut = 5;

  const double steps = static_cast<double>(trees) * (levels_ + 1);
  const double cuts = std::min(splits_, features_ * bins_in_a_byte);
  const auto real_rows = static_cast<double>(rows);
  const auto tiled_rows = static_cast<double>(round_up(rows, cpu::tile_rows));
  return {
      .by_row = 1e-9 * real_rows * (features_ * read_cell + steps * row_step),
      .binning = 1e-9 * (real_rows * std::min(features_, splits_) * bin_cell + cuts * prepare_cut),
      .by_tile = 1e-9 * tiled_rows * steps * tile_step};
}

}  // namespace shardboost
