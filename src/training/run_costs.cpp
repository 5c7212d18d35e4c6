#include "training/run_costs.hpp"

#include <algorithm>
#include <cmath>

#include "tree/tree_shape.hpp"

namespace shardboost {
namespace {

/// Seconds for each, fitted to runs of 1,000 to 1,000,000 rows of 10 to 1,000 features.
struct TreeRates {
  /// At each level.
  double cell;
  double row;
  /// The search of one feature, for each leaf.
  double search;
  /// Of a round, however many trees that has.
  double level;
};

constexpr TreeRates one_xeon_core{.cell = 1.2e-10, .row = 2.9e-9, .search = 1.3e-7, .level = 3e-5};
constexpr TreeRates one_h100{.cell = 2.2e-13, .row = 1.7e-11, .search = 1.7e-9, .level = 3e-5};

}  // namespace

Durations estimate_run(const Problem& problem, Index fits, int threads) {
  // Early stopping is taken to end after a few hundred rounds.
  const int typical_rounds =
      problem.folds || problem.tables.size() > 1 ? 600 : Parameters::rounds_without_validation;
  constexpr std::uint32_t typical_deepest = 16;
  constexpr double rows_in_a_small_leaf = 20;
  // Threads share caches, memory and often cores.
  constexpr double scaling_exponent = 0.7;
  constexpr double gpu_set_up_seconds = 1e-3;

  const TreeShape shape = TreeShape::of(problem.parameters, problem.labels().rows());
  const auto rows = static_cast<double>(problem.labels().rows());
  const double depth = std::min(shape.max_depth, typical_deepest);
  const double leaves =
      std::min(static_cast<double>(shape.most_splits() + 1), rows / rows_in_a_small_leaf);
  const double rounds = problem.parameters.rounds.value_or(typical_rounds);
  const BinMap& bins = problem.binning.bins;
  // A sparse feature has few bins.
  const double searched = bins.planes + bins.sparse_features / 32.0;
  const auto seconds = [&](TreeRates rates, double speed) {
    const double tree =
        rows * depth * (rates.cell * static_cast<double>(bins.cells_per_row()) + rates.row) +
        leaves * searched * rates.search;
    return rounds *
           (static_cast<double>(fits * problem.outputs()) * tree / speed + depth * rates.level);
  };
  return {.on_cpu = seconds(one_xeon_core, std::pow(threads, scaling_exponent)),
          .on_gpu = seconds(one_h100, 1) + gpu_set_up_seconds,
          .jobs = fits};
}

}  // namespace shardboost
