#include "training/targets.hpp"

#include <algorithm>
#include <cmath>

#include "objective/exact_math.hpp"
#include "shardboost/runtime/exact_sum.hpp"
#include "shardboost/runtime/launch.hpp"
#include "training/row_roles.hpp"

namespace shardboost {
namespace {

/// The shard's targets and weights as given, in device memory.
struct RawTargets {
  const double* targets;
  /// Null if all are 1.
  const float* weights;
  const Role* roles;
  Index pitch;

  /// How many times the fit trains on the row.
  [[nodiscard]] SB_HOST_DEVICE float uses(Index fit, Index row) const {
    return static_cast<float>(exact::max(roles[fit * pitch + row], Role{0}));
  }
  /// 0 unless the fit trains on the row.
  [[nodiscard]] SB_HOST_DEVICE float weight(Index fit, Index row) const {
    return uses(fit, row) * (weights != nullptr ? weights[row] : 1);
  }
};

/// Takes a fit's targets to about unit size. The factor is a power of two, so it rounds nothing.
struct Scaling {
  double factor = 1;
  double scaled_origin = 0;
  double weight_factor = 1;
  /// The point of the targets' range that is nearest to zero. It takes away a common offset, yet
  /// unlike the mean no outlier can drag it far from most targets and cost them their digits.
  double scaled_centre = 0;

  [[nodiscard]] SB_HOST_DEVICE float apply(double target) const {
    return static_cast<float>(exact::clamp(target * factor - scaled_origin, -1e18, 1e18));
  }
};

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
      } else if (term == training_weight) {
        total.add_value(weight);

      } else if (!classes) {
        total.add_value(weight * scalings[fit].apply(raw.targets[row]));
      } else if (raw.targets[row] == static_cast<double>(term - first_target)) {
        total.add_value(weight);
      }
    };
  }
};

struct WriteViews {
  RawTargets raw;
  const Scaling* scalings;
  float* weights;

  float* labels;
  Index label_pitch;

  SB_HOST_DEVICE auto operator()(Index fit) const {
    return [*this, fit, scaling = scalings[fit]](Index row) {
      weights[fit * raw.pitch + row] =
          static_cast<float>(raw.weight(fit, row) * scaling.weight_factor);

      if (fit == 0 || label_pitch > 0) {
        labels[fit * label_pitch + row] = scaling.apply(raw.targets[row]);
      }
    };
  }
};

struct Gather {
  const float* values;
  const std::uint32_t* rows;
  float* out;

  SB_HOST_DEVICE auto operator()(Index /*batch*/) const {
    return [*this](Index k) { out[k] = values[rows[k]]; };
  }
};

Buffer<float> gather(Stream& stream, const float* values, const Buffer<std::uint32_t>& rows) {
  Buffer<float> packed(stream, rows.size());
  for_each(stream, {.count = rows.size()}, Gather{values, rows.data(), packed.data()});
  return packed;
}

/// The values that `read` gives for the shard's rows of all tables.
template <class T>
Buffer<T> upload(Stream& stream, const Problem& problem, const ShardRows& rows,
                 void (Labels::*read)(Range, T*) const) {
  Buffer<T> values(stream, rows.count());
  const auto upload_part = [&](const Labels& labels, Range part, T* to) {
    stream.upload_planes(to, {.count = part.size(), .element_bytes = sizeof(T)},
                         [&](Range block, std::byte* out, std::size_t /*pitch*/) {
                           (labels.*read)({part.begin + block.begin, part.begin + block.end},
                                          reinterpret_cast<T*>(out));
                         });
  };
  for (std::size_t table = 0; table < problem.tables.size(); ++table) {
    upload_part(problem.tables[table], rows.part(table), values.data() + rows.start(table));
  }
  return values;
}

/// Reduces over the rows of all shards, and brings the words to the host.
template <class Kernel>
std::vector<std::uint64_t> reduce_globally(Shard shard, Grid grid, const Kernel& kernel) {
  Buffer<std::uint64_t> words(shard.stream, grid.batches * Kernel::Total::count);
  words.zero();
  reduce_each(shard.stream, grid, kernel, words.data());
  shard.communicator.all_reduce(words.span(), Kernel::Total::op);
  return words.download();
}

/// From the smallest target up, so that the terms of the mean are not negative.
Scaling scale_to_range(double smallest, double largest) {
  const double half_range = largest / 2 - smallest / 2;
  const int exponent = half_range > 0 ? std::clamp(binary_exponent(half_range), -1000, 1000) : 0;
  const double factor = std::ldexp(1.0, -exponent);
  return {.factor = factor,
          .scaled_origin = smallest * factor,
          .scaled_centre = std::clamp(0.0, smallest, largest) * factor};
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

}  // namespace

Targets::Targets(Shard team, const Problem& problem, const ShardRows& rows,
                 const std::vector<int>& folds)
    : folds_(folds.size()),
      weights_(team.stream, std::ssize(folds) * rows.pitch()),
      labels_(team.stream) {
  Stream& stream = team.stream;
  const Index count = std::ssize(folds);
  const bool weighted = std::any_of(problem.tables.begin(), problem.tables.end(),
                                    [](const Labels& table) { return table.weighted(); });
  const Buffer<double> raw_targets = upload(stream, problem, rows, &Labels::read_targets);
  const Buffer<float> raw_weights =
      weighted ? upload(stream, problem, rows, &Labels::read_weights) : Buffer<float>(stream);
  RowRoles roles(stream, problem, rows, folds);
  const RawTargets raw{raw_targets.data(), raw_weights.data(), roles.roles.data(), rows.pitch()};
  const Index classes = std::ssize(problem.labels().classes());

  std::vector<Scaling> scalings(count);
  if (classes == 0) {
    const auto keys = reduce_globally(team, {count, rows.count()}, FindExtremes{raw});
    for (std::size_t fit = 0; fit < scalings.size(); ++fit) {
      scalings[fit] =
          scale_to_range(-from_sort_key(keys[2 * fit + 1]), from_sort_key(keys[2 * fit]));
    }
  }
  Buffer<Scaling> device_scalings(stream, scalings);
  const Index terms = SumTerms::first_target + std::max<Index>(classes, 1);
  const auto words = reduce_globally(team, {count * terms, rows.count()},
                                     SumTerms{raw, device_scalings.data(), terms, classes > 0});

  for (Index fit = 0; fit < count; ++fit) {
    std::vector<double> sums;
    sums.reserve(terms);
    for (Index term = 0; term < terms; ++term) {
      sums.push_back(ExactSum<float>::value(&words[(fit * terms + term) * ExactSum<float>::count]));
    }
    FitStart& start = folds_[fit].start;
    Scaling& scaling = scalings[fit];
    start.training_rows = static_cast<Index>(sums[SumTerms::training_rows]);
    scaling.weight_factor = sums[SumTerms::training_uses] / sums[SumTerms::training_weight];
    if (classes > 0) {
      start.intercepts = class_intercepts({sums.begin() + SumTerms::first_target, sums.end()},
                                          1 / scaling.weight_factor, problem.outputs());
    } else {
      const double mean = scaling.scaled_origin - scaling.scaled_centre +
                          sums[SumTerms::first_target] / sums[SumTerms::training_weight];
      scaling.scaled_origin = scaling.scaled_centre;
      start.scale = 1 / scaling.factor;
      start.centre = scaling.scaled_origin * start.scale;
      start.intercepts = {static_cast<float>(mean)};
    }
  }

  device_scalings.upload(scalings);
  const Index label_pitch = classes > 0 ? 0 : rows.pitch();
  labels_ = Buffer<float>(stream, classes > 0 ? rows.count() : count * label_pitch);
  for_each(stream, {count, rows.count()},
           WriteViews{raw, device_scalings.data(), weights_.data(), labels_.data(), label_pitch});

  for (Index fit = 0; fit < count; ++fit) {
    FoldTargets& fold = folds_[fit];
    fold.fold = folds[fit];
    fold.weights = weights_.data() + fit * rows.pitch();
    fold.labels = labels_.data() + fit * label_pitch;
    for (Buffer<std::uint32_t>& list : roles.held_out[fit]) {
      Buffer<float> labels = gather(stream, fold.labels, list);
      Buffer<float> weights = weighted ? gather(stream, raw.weights, list) : Buffer<float>(stream);
      fold.held_out.push_back({std::move(list), std::move(labels), std::move(weights)});
    }
  }
}

ScoredRows FoldTargets::scored_rows(std::size_t set) const {
  return {.count = held_out[set].rows.size(),
          .labels = held_out[set].labels.data(),
          .weights = held_out[set].weights.data(),
          .centre = start.centre,
          .scale = start.scale};
}

bool Targets::has(int fold) const {
  return std::any_of(folds_.begin(), folds_.end(),
                     [&](const FoldTargets& own) { return own.fold == fold; });
}

const FoldTargets& Targets::of(int fold) const {
  return *std::find_if(folds_.begin(), folds_.end(),
                       [&](const FoldTargets& own) { return own.fold == fold; });
}

}  // namespace shardboost
