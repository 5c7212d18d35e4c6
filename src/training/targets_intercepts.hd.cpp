#include "training/targets_intercepts.hpp"

#include <algorithm>

#include "model/walk.hpp"
#include "objective/root_search.hpp"
#include "shardboost/runtime/exact_sum.hpp"
#include "training/gradients.hpp"
#include "training/targets_sums.hpp"
#include "tree/quantise.hpp"

namespace shardboost {
namespace {

/// One quantile of one fold's labels, in the course of its search.
struct Probe {
  const float* labels;
  const float* weights;
  /// The `sort_key` of a label.
  std::uint32_t key;
};

/// In fixed point, the weight of the labels below the probe, and of all.
struct WeighBelow {
  using Total = Totals<ReduceOp::sum, 2>;
  const Probe* probes;

  SB_HOST_DEVICE auto operator()(Index tree) const {
    return [probe = probes[tree]](Index row, Total& total) {
      const auto weight =
          static_cast<std::uint64_t>(static_cast<std::int64_t>(probe.weights[row] * 0x1p28F));
      total.add(0, sort_key<std::uint32_t>(probe.labels[row]) < probe.key ? weight : 0);
      total.add(1, weight);
    };
  }
};

/// Settles the bits of each quantile from the top down, which needs no sort and only sums between
/// shards. It finds the lowest label that has the level's share of the weight at or below it.
void start_at_quantiles(Shard team, Index rows, const std::vector<double>& levels,
                        std::vector<FoldTargets>& folds) {
  std::vector<Probe> probes;
  for (const FoldTargets& fold : folds) {
    probes.insert(probes.end(), levels.size(), {fold.labels, fold.weights, 0});
  }
  Buffer<Probe> device_probes(team.stream, std::ssize(probes));
  for (std::uint32_t bit = 1U << 31; bit != 0; bit >>= 1) {
    for (Probe& probe : probes) probe.key |= bit;
    device_probes.upload(probes);
    const auto weights =
        reduce_globally(team, {std::ssize(probes), rows}, WeighBelow{device_probes.data()});
    for (std::size_t tree = 0; tree < probes.size(); ++tree) {
      const double share =
          levels[tree % levels.size()] * static_cast<double>(weights[2 * tree + 1]);
      if (static_cast<double>(weights[2 * tree]) >= share) probes[tree].key &= ~bit;
    }
  }
  for (std::size_t tree = 0; tree < probes.size(); ++tree) {
    folds[tree / levels.size()].start.intercepts[tree % levels.size()] =
        from_sort_key<float>(probes[tree].key);
  }
}

/// The sum of the biased exponents of the labels' distances from a margin, where they have any, and
/// their number.
struct SumDistances {
  using Total = Totals<ReduceOp::sum, 2>;
  const float* labels;
  const float* weights;
  float margin;

  SB_HOST_DEVICE auto operator()(Index /*batch*/) const {
    return [*this](Index row, Total& total) {
      const auto exponent = bits_as<std::uint32_t>(exact::abs(labels[row] - margin)) >> 23;
      total.add(0, weights[row] > 0 ? exponent : 0);
      total.add(1, (weights[row] > 0 ? 1 : 0) * (exponent > 0 ? 1 : 0));
    };
  }
};

/// An error is outlying at a thousand times the geometric mean of the first ones.
void bound_errors(Shard team, Index rows, FoldTargets& fold) {
  const std::vector<float>& intercepts = fold.start.intercepts;
  const auto sums = reduce_globally(
      team, {1, rows}, SumDistances{fold.labels, fold.weights, intercepts[intercepts.size() / 2]});
  if (sums[1] == 0) return;
  const int typical = static_cast<int>(sums[0] / sums[1]) - 127;
  fold.start.outlying_error = std::min(fold.start.outlying_error, power_of_two(typical + 11));
}

/// A batch for each of `RootSearch::Sums`.
struct SumGradients {
  using Total = ExactSum<float>;
  const std::uint64_t* stashed;

  SB_HOST_DEVICE auto operator()(Index term) const {
    return [stashed = stashed, term](Index row, Total& total) {
      const auto value =
          bits_as<float>(term == 1 ? hessian_of(stashed[row]) : gradient_of(stashed[row]));
      total.add_value(term == 2 ? exact::abs(value) : value);
    };
  }
};

/// For one output. It asks for the gradients that boosting will get, so it serves any objective.
void find_roots(Shard team, const Problem& problem, const ShardRows& rows,
                std::vector<FoldTargets>& folds) {
  Parameters parameters = problem.parameters;
  parameters.subsample = 1;
  parameters.max_delta_step = 0;
  Buffer<float> margins(team.stream, rows.pitch());
  Buffer<std::uint64_t> stashed(team.stream, rows.pitch());
  Buffer<std::uint64_t> largest(team.stream, LargestGradient::count);
  largest.zero();
  for (FoldTargets& fold : folds) {
    Fit fit{};
    fit.parameters = &parameters;
    fit.targets = &fold;
    Gradients gradients(team, problem, rows, {fit});
    RootSearch search(fold.start.intercepts.front());
    for (int step = 0; step < RootSearch::max_steps && !search.done(); ++step) {
      const float margin = search.margin();
      fill_margins(team.stream, {&margin, 1}, rows.pitch(), margins.data());
      gradients.start_round(0, margins.data());
      gradients.find({0, 1}, stashed.data(), largest.data());
      const auto words =
          reduce_globally(team, {3, rows.part().size()}, SumGradients{stashed.data()});
      const auto sum = [&](Index term) {
        return ExactSum<float>::value(&words[term * ExactSum<float>::count]);
      };
      search.advance({.first = sum(0), .second = sum(1), .magnitude = sum(2)});
    }
    fold.start.intercepts = {search.result()};
  }
}

bool needs_roots(const Problem& problem) {
  const Parameters& parameters = problem.parameters;
  if (problem.outputs() > 1 || traits(parameters).target == TargetKind::relevance) return false;
  return parameters.custom_objective || problem.objective() == Objective::pseudo_huber ||
         (problem.labels().has_offsets() && !standardises(parameters)) ||
         (traits(parameters).link == Link::logit && parameters.scale_pos_weight.value_or(1) != 1);
}

}  // namespace

void fit_intercepts(Shard team, const Problem& problem, const ShardRows& rows,
                    std::vector<FoldTargets>& folds) {
  const bool robust = is_robust(problem.parameters);
  if (problem.objective() == Objective::quantile) {
    start_at_quantiles(team, rows.part().size(), problem.parameters.quantile_alpha, folds);
  } else if (robust) {
    start_at_quantiles(team, rows.part().size(), {default_quantile}, folds);
  }
  for (FoldTargets& fold : folds) {
    if (robust) bound_errors(team, rows.part().size(), fold);
  }
  if (needs_roots(problem)) find_roots(team, problem, rows, folds);
}

}  // namespace shardboost
