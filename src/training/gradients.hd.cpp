#include "training/gradients.hpp"

#include "data/random.hpp"
#include "model/walk.hpp"
#include "objective/objectives.hpp"
#include "shardboost/runtime/launch.hpp"
#include "tree/quantise.hpp"

namespace shardboost {
namespace {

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

template <class Objective>
struct FindGradients {
  using Total = LargestGradient;

  const Gradients::FitView* views;
  const float* margins;
  const float* normalisers;
  Index outputs;
  Index pitch;
  Index first_tree;
  std::uint32_t first_row;
  int round;
  std::uint64_t* stashed;

  SB_HOST_DEVICE auto operator()(Index batch) const {
    const Index tree = first_tree + batch;
    const Index fit = tree / outputs;
    return [view = views[fit], own_margins = margins + tree * pitch, normalisers = normalisers,
            first = fit * pitch, out = stashed + batch * pitch, first_row = first_row,
            key = random::derive(views[fit].sample_key, round),
            own_class = static_cast<float>(tree % outputs)](Index row, Total& total) {
      float margin = own_margins[row];
      float label = view.labels[row];
      if constexpr (Objective::output_per_class) {
        margin -= normalisers[first + row];
        label = label == own_class ? 1 : 0;
      }
      const bool sampled =
          random::bits(key, first_row + static_cast<std::uint32_t>(row)) <= view.largest_draw;
      const float weight = view.weights[row] * (sampled ? 1.F : 0.F);
      const Gradient gradient = Objective::gradient(margin, label);
      const Gradient weighted{gradient.first * weight, gradient.second * weight};
      total.see(weighted);
      out[row] = stash(weighted);
    };
  }
};

}  // namespace

Gradients::Gradients(Shard team, const Problem& problem, const ShardRows& rows,
                     const std::vector<Fit>& fits)
    : stream_(&team.stream),
      problem_(&problem),
      rows_(&rows),
      outputs_(problem.outputs()),
      views_(team.stream, std::ssize(fits)),
      normalisers_(team.stream, outputs_ > 1 ? std::ssize(fits) * rows.pitch() : 0) {
  std::vector<FitView> views;
  for (const Fit& fit : fits) {
    const std::vector<float>& intercepts = fit.targets->start.intercepts;
    intercepts_.insert(intercepts_.end(), intercepts.begin(), intercepts.end());
    views.push_back(
        {.weights = fit.targets->weights,
         .labels = fit.targets->labels,
         .sample_key = random::key_for(fit.parameters->seed, random::Purpose::rows),
         .largest_draw = static_cast<std::uint32_t>(fit.parameters->subsample * 0xffffffffU)});
  }
  views_.upload(views);
}

void Gradients::start_margins(float* margins) const {
  fill_margins(*stream_, intercepts_, rows_->pitch(), margins);
}

void Gradients::start_round(int round, const float* margins) {
  constexpr int cpu_rows = 16;  // A vector's worth; the pitch is a multiple of it.
  round_ = round;
  margins_ = margins;
  if (normalisers_.size() == 0) return;
  const Index pitch = rows_->pitch();
  if (stream_->device().is_gpu()) {
    for_each(*stream_, {views_.size(), rows_->count()},
             FindNormalisers<1>{margins, outputs_, pitch, normalisers_.data()});
  } else {
    for_each(*stream_, {views_.size(), pitch / cpu_rows, 256},
             FindNormalisers<cpu_rows>{margins, outputs_, pitch, normalisers_.data()});
  }
}

void Gradients::find(Range trees, std::uint64_t* stashed, std::uint64_t* largest) const {
  visit(problem_->objective(), [&](auto objective) {
    const FindGradients<decltype(objective)> kernel{
        .views = views_.data(),
        .margins = margins_,
        .normalisers = normalisers_.data(),
        .outputs = outputs_,
        .pitch = rows_->pitch(),
        .first_tree = trees.begin,
        .first_row = static_cast<std::uint32_t>(rows_->part().begin),
        .round = round_,
        .stashed = stashed};
    reduce_each(*stream_, {trees.size(), rows_->count()}, kernel, largest);
  });
}

}  // namespace shardboost
