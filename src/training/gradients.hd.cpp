#include "training/gradients.hpp"

#include <type_traits>

#include "data/random.hpp"
#include "model/walk.hpp"
#include "shardboost/runtime/launch.hpp"
#include "tree/quantise.hpp"

namespace shardboost {
namespace {

using TreeView = Gradients::TreeView;

template <int Rows>
struct FindNormalisers {
  const float* margins;
  Index outputs;
  Index pitch;
  float* normalisers;

  SB_HOST_DEVICE auto operator()(Index fit) const {
    return [in = margins + fit * outputs * pitch, pitch = pitch, out = normalisers + fit * pitch,
            classes = static_cast<int>(outputs)](Index step) {
      Softmax::normalisers<Rows>(in + step * Rows, pitch, classes, out + step * Rows);
    };
  }
};

/// The weighted roots of the errors, and the weights, in fixed point.
struct SumRoots {
  using Total = Totals<ReduceOp::sum, 2>;

  const TreeView* views;
  const float* margins;
  Index pitch;

  SB_HOST_DEVICE auto operator()(Index tree) const {
    return [view = views[tree], own = margins + tree * pitch](Index row, Total& total) {
      const float weight = view.weights[row] * 0x1p28F;
      const float error = exact::abs(own[row] - view.labels[row]);
      const float root = exact::sqrt(exact::min(error, view.outlying_error));
      total.add(0, static_cast<std::uint64_t>(static_cast<std::int64_t>(weight * root)));
      total.add(1, static_cast<std::uint64_t>(static_cast<std::int64_t>(weight)));
    };
  }
};

struct SetSpreads {
  const std::uint64_t* sums;
  TreeView* views;

  SB_HOST_DEVICE auto operator()(Index /*batch*/) const {
    return [*this](Index tree) {
      const double root =
          static_cast<double>(sums[2 * tree]) / static_cast<double>(sums[2 * tree + 1]);
      views[tree].shape.spread = static_cast<float>(exact::max(root * root, 1e-16));
    };
  }
};

struct AddOffsets {
  const float* margins;
  const float* offsets;
  Index pitch;
  float* out;

  SB_HOST_DEVICE auto operator()(Index output) const {
    return [*this, first = output * pitch](Index row) {
      out[first + row] = margins[first + row] + offsets[row];
    };
  }
};

/// Stands for an objective whose gradients a source has found.
struct FromSource : PlainObjective {};

/// What `FindGradients` reads and writes.
struct WaveArrays {
  const TreeView* views;
  const float* margins;
  const float* offsets;
  const float* normalisers;
  const Gradient* given;
  Index outputs;
  Index pitch;
  Index first_tree;
  std::uint32_t first_row;
  int round;
  std::uint64_t* stashed;
};

template <class Loss, bool WithOffsets>
struct FindGradients {
  using Total = LargestGradient;
  WaveArrays arrays;

  SB_HOST_DEVICE auto operator()(Index batch) const {
    const Index tree = arrays.first_tree + batch;
    const TreeView view = arrays.views[tree];
    return [arrays = arrays, view, first = tree * arrays.pitch,
            fit_first = tree / arrays.outputs * arrays.pitch,
            out = arrays.stashed + batch * arrays.pitch,
            key = random::derive(view.sample_key, arrays.round),
            own_class = static_cast<float>(tree % arrays.outputs)](Index row, Total& total) {
      const Gradient gradient = unweighted(arrays, view, first, fit_first, own_class, row);
      const bool sampled = random::bits(key, arrays.first_row + static_cast<std::uint32_t>(row)) <=
                           view.largest_draw;
      const float weight = view.weights[row] * (sampled ? 1.F : 0.F);
      const Gradient weighted{gradient.first * weight, gradient.second * weight};
      total.see(weighted);
      out[row] = stash(weighted);
    };
  }

  SB_HOST_DEVICE static Gradient unweighted(const WaveArrays& arrays, const TreeView& view,
                                            Index first, Index fit_first, float own_class,
                                            Index row) {
    if constexpr (std::is_same_v<Loss, FromSource>) {
      return arrays.given[first + row];
    } else {
      float margin = arrays.margins[first + row];
      float label = view.labels[row];
      if constexpr (WithOffsets) margin += arrays.offsets[row];
      if constexpr (Loss::output_per_class) {
        margin -= arrays.normalisers[fit_first + row];
        label = label == own_class ? 1 : 0;
      }
      return Loss{{view.shape}}.gradient(margin, label);
    }
  }
};

Shape shape_of(const Parameters& parameters, double scale, Index output) {
  constexpr double least_slope = 1e-17;
  constexpr double largest_positive_weight = 1e12;
  const bool levels = parameters.objective == Objective::quantile;
  const auto slope = parameters.huber_slope;
  return {
      .positive_weight =
          narrow(std::min(parameters.scale_pos_weight.value_or(1), largest_positive_weight)),
      .quantile = narrow(levels ? parameters.quantile_alpha.at(output) : default_quantile),
      .huber_slope = slope ? narrow(std::max(*slope / scale, least_slope)) : 0,
      .tweedie_power = narrow(parameters.tweedie_variance_power.value_or(default_tweedie_power)),
      .max_delta_step = narrow(parameters.max_delta_step)};
}

}  // namespace

Gradients::Gradients(Shard team, const Problem& problem, const ShardRows& rows,
                     const std::vector<Fit>& fits)
    : team_(team),
      objective_(problem.objective()),
      rows_(&rows),
      outputs_(problem.outputs()),
      fits_(std::ssize(fits)),
      views_(team.stream, fits_ * outputs_),
      normalisers_(team.stream),
      root_sums_(team.stream),
      given_(team.stream),
      offset_margins_(team.stream) {
  if (fits.empty()) return;
  offsets_ = fits.front().targets->offsets;
  std::vector<TreeView> views;
  for (const Fit& fit : fits) {
    const FitStart& start = fit.targets->start;
    const Parameters& parameters = *fit.parameters;
    intercepts_.insert(intercepts_.end(), start.intercepts.begin(), start.intercepts.end());
    for (Index output = 0; output < outputs_; ++output) {
      views.push_back(
          {.weights = fit.targets->weights,
           .labels = fit.targets->labels,
           .sample_key = random::key_for(parameters.seed, random::Purpose::rows),
           .largest_draw = static_cast<std::uint32_t>(parameters.subsample * 0xffffffffU),
           .outlying_error = start.outlying_error,
           .shape = shape_of(parameters, start.scale, output)});
    }
  }
  views_.upload(views);

  source_ = GradientSource::make(team.stream, problem, rows, fits);
  if (source_) {
    given_.grow(views_.size() * rows.pitch());
    if (offsets_ != nullptr) offset_margins_.grow(outputs_ * rows.pitch());
  } else if (objective_ == Objective::softmax) {
    normalisers_.grow(fits_ * rows.pitch());
  } else if (is_robust(problem.parameters)) {
    root_sums_.grow(views_.size() * SumRoots::Total::count);
  }
}

void Gradients::start_margins(float* margins) const {
  fill_margins(team_.stream, intercepts_, rows_->pitch(), margins);
}

void Gradients::start_round(int round, const float* margins) {
  round_ = round;
  margins_ = margins;
  if (source_) ask_source();
  if (normalisers_.size() > 0) find_normalisers();
  if (root_sums_.size() > 0) find_spreads();
}

void Gradients::find_normalisers() {
  constexpr int cpu_rows = Softmax::cpu_rows;  // The pitch is a multiple of it.
  const Index pitch = rows_->pitch();
  if (team_.stream.device().is_gpu()) {
    for_each(team_.stream, {fits_, rows_->count()},
             FindNormalisers<1>{margins_, outputs_, pitch, normalisers_.data()});
  } else {
    for_each(team_.stream, {fits_, pitch / cpu_rows, 256},
             FindNormalisers<cpu_rows>{margins_, outputs_, pitch, normalisers_.data()});
  }
}

void Gradients::find_spreads() {
  root_sums_.zero();
  reduce_each(team_.stream, {views_.size(), rows_->part().size()},
              SumRoots{views_.data(), margins_, rows_->pitch()}, root_sums_.data());
  team_.communicator.all_reduce(root_sums_.span(), ReduceOp::sum);
  for_each(team_.stream, {.count = views_.size()}, SetSpreads{root_sums_.data(), views_.data()});
}

void Gradients::ask_source() {
  for (Index fit = 0; fit < fits_; ++fit) {
    const Index first = fit * outputs_ * rows_->pitch();
    const float* margins = margins_ + first;
    if (offsets_ != nullptr) {
      for_each(team_.stream, {outputs_, rows_->count()},
               AddOffsets{margins, offsets_, rows_->pitch(), offset_margins_.data()});
      margins = offset_margins_.data();
    }
    source_->find(fit, margins, given_.data() + first);
  }
}

void Gradients::find(Range trees, std::uint64_t* stashed, std::uint64_t* largest) const {
  const WaveArrays arrays{.views = views_.data(),
                          .margins = margins_,
                          .offsets = offsets_,
                          .normalisers = normalisers_.data(),
                          .given = given_.data(),
                          .outputs = outputs_,
                          .pitch = rows_->pitch(),
                          .first_tree = trees.begin,
                          .first_row = static_cast<std::uint32_t>(rows_->part().begin),
                          .round = round_,
                          .stashed = stashed};
  const Grid grid{trees.size(), rows_->count()};
  const auto launch = [&](auto loss) {
    using Loss = decltype(loss);
    if (offsets_ != nullptr) {
      reduce_each(team_.stream, grid, FindGradients<Loss, Loss::adds_offsets>{arrays}, largest);
    } else {
      reduce_each(team_.stream, grid, FindGradients<Loss, false>{arrays}, largest);
    }
  };
  if (source_) return launch(FromSource{});
  visit(objective_, launch);
}

}  // namespace shardboost
