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
  used_features_ = static_cast<double>(std::ranges::count(find_split_features(model), true));
  splits_ = (nodes - trees) / 2;
  levels_ = std::log2(nodes / trees + 1) - 1;
  planes_picked_ = std::min(splits_ / trees, used_features_ * levels_ / 2);
}

WalkCosts::Estimate WalkCosts::estimate(Index rows, Index trees, bool in_place) const {
  // Nanoseconds.
  const auto by_isa = [](double avx512, double avx2, double portable) {
    const VectorIsa isa = vector_isa();
    return isa == VectorIsa::avx512 ? avx512 : isa == VectorIsa::avx2 ? avx2 : portable;
  };
  const double read_cell = in_place ? 0.15 : 1.5;
  const double bin_cell = by_isa(0.35, 0.7, 2);
  const double row_step = 0.85;
  const double tile_step = by_isa(0.05, 0.12, 0.5);
  const double pick_plane = by_isa(0.004, 0.008, 0);
  const double prepare_cut = 5;
  const double gpu_trip = 3e5;
  const double upload_split = 5;
  const double gpu_step = 0.0007;
  const double upload_cell = 0.02;
  const double download_leaf = 0.4;

  const auto real_trees = static_cast<double>(trees);
  const double steps = real_trees * (levels_ + 1);
  const double cuts = std::min(splits_, used_features_ * bins_in_a_byte);
  const auto real_rows = static_cast<double>(rows);
  const auto tiled_rows = static_cast<double>(round_up(rows, cpu::tile_rows));
  const double bin_row = std::max(used_features_ * bin_cell, in_place ? features_ * read_cell : 0);
  return {
      .by_row = 1e-9 * real_rows * (features_ * read_cell + steps * row_step),
      .binning = 1e-9 * (real_rows * bin_row + cuts * prepare_cut),
      .by_tile = 1e-9 * tiled_rows * (steps * tile_step + real_trees * planes_picked_ * pick_plane),
      .round_trip = 1e-9 * (gpu_trip + splits_ * upload_split),
      .on_gpu = 1e-9 * real_rows * (steps * gpu_step + used_features_ * upload_cell),
      .leaves_back = 1e-9 * real_rows * real_trees * download_leaf};
}

Durations WalkCosts::Estimate::durations(bool walks_by_row, int threads) const {
  // Those of a GPU stay from call to call.
  constexpr double start_thread = 3e-5;
  const double alone = walks_by_row ? by_row : binning + by_tile;
  return {.on_cpu = alone / threads + std::min(alone, start_thread * (threads - 1)),
          .on_gpu = round_trip + std::max(binning / threads, on_gpu)};
}

Durations WalkCosts::Estimate::durations_of_leaves(int threads) const {
  // The steps of one row wait for each other.
  constexpr double row_walks = 3;
  return {.on_cpu = (binning + row_walks * by_row) / threads,
          .on_gpu = round_trip + binning / threads + on_gpu + leaves_back};
}

}  // namespace shardboost
