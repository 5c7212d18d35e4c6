#include "training/targets_units.hpp"

#include <algorithm>
#include <cmath>

#include "shardboost/runtime/exact_sum.hpp"
#include "training/targets_sums.hpp"

namespace shardboost {
namespace {

/// The keys of the largest target and of the negated smallest.
struct FindExtremes {
  using Total = Totals<ReduceOp::max, 2>;
  RawTargets raw;

  SB_HOST_DEVICE auto operator()(Index fit) const {
    return [raw = raw, fit](Index row, Total& total) {
      if (raw.weight(fit, row) == 0) return;
      total.add(0, sort_key<std::uint64_t>(raw.targets[row]));
      total.add(1, sort_key<std::uint64_t>(-raw.targets[row]));
    };
  }
};

/// A batch for each fit and term. The weight of each class, or the weighted target, comes last.
struct SumTerms {
  enum Term : std::uint8_t { training_rows, training_uses, training_weight, first_target };
  using Total = ExactSum<float>;

  RawTargets raw;
  const Scaling* scalings;
  Index terms;
  bool classes;

  SB_HOST_DEVICE auto operator()(Index batch) const {
    return [*this, fit = batch / terms, term = batch % terms](Index row, Total& total) {
      const float weight = raw.weight(fit, row);
      if (weight == 0) return;
      if (term < training_weight) {
        total.add_value(term == training_rows ? 1 : raw.uses(fit, row));
      } else if (term >= first_target && !classes) {
        total.add_value(weight * scalings[fit].apply(raw.targets[row]));
      } else if (term == training_weight ||
                 raw.targets[row] == static_cast<double>(term - first_target)) {
        total.add_value(weight);
      }
    };
  }
};

/// The sum of the binary exponents of the positive targets, and their number.
struct SumExponents {
  using Total = Totals<ReduceOp::sum, 2>;
  RawTargets raw;

  SB_HOST_DEVICE auto operator()(Index fit) const {
    return [raw = raw, fit](Index row, Total& total) {
      if (raw.weight(fit, row) == 0 || raw.targets[row] <= 0) return;
      total.add(0, static_cast<std::uint64_t>(Index{binary_exponent(raw.targets[row])}));
      total.add(1, 1);
    };
  }
};

constexpr int largest_exponent = 1000;

/// Sets the start's centre and scale. The scaling counts from the smallest target up for now, so
/// that the terms of the mean are not negative.
Scaling scale_to_range(double smallest, double largest, FitStart& start) {
  const double half_range = largest / 2 - smallest / 2;
  const int exponent =
      half_range > 0 ? std::clamp(binary_exponent(half_range), -largest_exponent, largest_exponent)
                     : 0;
  const double factor = std::ldexp(1.0, -exponent);
  start.scale = 1 / factor;
  // The point of the range that is nearest to zero takes away a common offset, yet unlike the mean
  // no outlier can drag it far from most targets and cost them their digits.
  start.centre = std::clamp(0.0, smallest, largest);
  return {.factor = factor, .scaled_origin = smallest * factor};
}

/// Hessians grow with the targets under the log link. Those of an everyday size are left as they
/// are, so that penalties mean what they do in XGBoost; others are brought to about 1.
Scaling scale_to_typical(double mean_exponent, FitStart& start) {
  if (mean_exponent >= -4 && mean_exponent <= 16) return {};
  const int exponent =
      std::clamp(static_cast<int>(std::floor(mean_exponent)), -largest_exponent, largest_exponent);
  start.centre = exponent * exact::ln2;
  return {.factor = std::ldexp(1.0, -exponent)};
}

std::vector<Scaling> choose_scalings(Shard team, const Parameters& parameters, RawTargets raw,
                                     Index rows, std::vector<FoldTargets>& folds) {
  const Grid grid{std::ssize(folds), rows};
  std::vector<Scaling> scalings(folds.size());
  if (standardises(parameters)) {
    const auto keys = reduce_globally(team, grid, FindExtremes{raw});
    for (std::size_t fit = 0; fit < folds.size(); ++fit) {
      scalings[fit] = scale_to_range(-from_sort_key(keys[2 * fit + 1]),
                                     from_sort_key(keys[2 * fit]), folds[fit].start);
    }
  } else if (traits(parameters).link == Link::log && !parameters.custom_objective) {
    const auto sums = reduce_globally(team, grid, SumExponents{raw});
    for (std::size_t fit = 0; fit < folds.size(); ++fit) {
      const auto total = static_cast<double>(static_cast<Index>(sums[2 * fit]));
      const double count = std::max(static_cast<double>(sums[2 * fit + 1]), 1.0);
      scalings[fit] = scale_to_typical(total / count, folds[fit].start);
    }
  }
  return scalings;
}

/// A class that a fit lacks starts as if it had half a row.
std::vector<float> class_intercepts(std::vector<double> weights, double row_weight, int outputs) {
  double total = 0;
  for (double& weight : weights) total += weight = weight > 0 ? weight : row_weight / 2;
  std::vector<float> logs;
  logs.reserve(weights.size());
  for (const double weight : weights) {
    logs.push_back(exact::log(static_cast<float>(std::max(weight / total, 1e-16))));
  }
  return outputs == 1 ? std::vector{logs[1] - logs[0]} : logs;
}

/// The margin whose prediction is the mean label.
float margin_for_mean(double mean, const Problem& problem) {
  constexpr double least = 1e-16;
  const ObjectiveTraits& objective = traits(problem.objective());
  if (objective.link == Link::log) return narrow(exact::log(std::max(mean, least)));
  if (objective.link == Link::logit) {
    return narrow(exact::log(std::max(mean, least) / std::max(1 - mean, least)));
  }
  // Ranks do not depend on it, and the link of a custom objective is unknown.
  return objective.target == TargetKind::quantity ? narrow(mean) : 0;
}

}  // namespace

std::vector<Scaling> find_units(Shard team, const Problem& problem, RawTargets raw, Index rows,
                                std::vector<FoldTargets>& folds) {
  std::vector<Scaling> scalings = choose_scalings(team, problem.parameters, raw, rows, folds);
  const Buffer<Scaling> device_scalings(team.stream, scalings);
  const Index classes = std::ssize(problem.labels().classes());
  const Index terms = SumTerms::first_target + std::max<Index>(classes, 1);
  const auto words = reduce_globally(team, {std::ssize(folds) * terms, rows},
                                     SumTerms{raw, device_scalings.data(), terms, classes > 0});

  for (Index fit = 0; fit < std::ssize(folds); ++fit) {
    std::vector<double> sums;
    sums.reserve(terms);
    for (Index term = 0; term < terms; ++term) {
      sums.push_back(ExactSum<float>::value(&words[(fit * terms + term) * ExactSum<float>::count]));
    }
    FitStart& start = folds[fit].start;
    Scaling& scaling = scalings[fit];
    start.training_rows = static_cast<Index>(sums[SumTerms::training_rows]);
    scaling.weight_factor = sums[SumTerms::training_uses] / sums[SumTerms::training_weight];
    if (classes > 0) {
      start.intercepts = class_intercepts({sums.begin() + SumTerms::first_target, sums.end()},
                                          1 / scaling.weight_factor, problem.outputs());
      continue;
    }
    const double origin = standardises(problem.parameters) ? start.centre * scaling.factor : 0;
    const double mean = scaling.scaled_origin - origin +
                        sums[SumTerms::first_target] / sums[SumTerms::training_weight];
    scaling.scaled_origin = origin;
    start.intercepts.assign(problem.outputs(), margin_for_mean(mean, problem));
  }
  return scalings;
}

}  // namespace shardboost
