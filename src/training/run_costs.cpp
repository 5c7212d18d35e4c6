#include "training/run_costs.hpp"

#include <algorithm>
#include <cmath>

#include "tree/tree_shape.hpp"

namespace shardboost {

Durations estimate_run(const Problem& problem, Index fits, int threads) {
  // Early stopping is taken to end after a few hundred rounds.
  const int typical_rounds =
      problem.folds || problem.tables.size() > 1 ? 600 : Parameters::rounds_without_validation;
  constexpr std::uint32_t typical_deepest = 16;
  const Index rows = problem.labels().rows();
  const double depth = std::min(TreeShape::of(problem.parameters, rows).max_depth, typical_deepest);
  const double rounds = problem.parameters.rounds.value_or(typical_rounds);
  const double trees = rounds * static_cast<double>(fits * problem.outputs());
  const double cells = static_cast<double>(rows) * (problem.binning.bins.planes + 16) * depth;
  return {.on_cpu = 1.5e-10 * trees * cells / threads,
          .on_gpu = 3e-3 + 3.5e-5 * rounds * depth + 1e-12 * trees * cells,
          .jobs = fits};
}

}  // namespace shardboost
