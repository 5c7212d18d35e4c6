#include "training/booster.hpp"

#include <algorithm>
#include <utility>

namespace shardboost {

Booster::Booster(Shard team, const Problem& problem, const ShardRows& rows, std::vector<Fit> fits,
                 bool keep_trees, PhaseClock& clock)
    : team_(team),
      problem_(problem),
      rows_(rows),
      fits_(std::move(fits)),
      outputs_(problem.outputs()),
      clock_(clock),
      margins_(team.stream, std::ssize(fits_) * outputs_ * rows.pitch()) {
  for (Index first = 0; first < std::ssize(fits_);) {
    const Fit& fit = fits_[first];
    const Range sharing = fits_on(fit.matrix);
    std::vector<TreeShape> shapes;
    for (Index k = sharing.begin; k < sharing.end; ++k) shapes.push_back(fits_[k].shape);
    const GrowthLimits limits{.trees = sharing.size() * outputs_,
                              .shapes = shapes,
                              .constraints = problem.constraints,
                              .global_rows = problem.labels().rows(),
                              .histogram_bytes = problem.histogram_bytes,
                              .keep_trees = keep_trees};
    growers_.push_back({fit.matrix, std::make_unique<Grower>(team, fit.binning->bins, *fit.matrix,
                                                             limits, clock)});
    first = sharing.end;
  }
  describe_fits();
  gradients_->start_margins(margins_.data());
  if (problem.continuation)
    problem.continuation->start_margins(team.stream, rows, fits_.front().targets->start,
                                        margins_.data());
}

Range Booster::fits_on(const BinnedMatrix* matrix) const {
  const auto first = std::ranges::find(fits_, matrix, &Fit::matrix);
  const Index begin = first - fits_.begin();
  return {begin, begin + std::ranges::count(first, fits_.end(), matrix, &Fit::matrix)};
}

TreeShape Booster::shape_of(Range fits) const {
  TreeShape shape;
  for (Index fit = fits.begin; fit < fits.end; ++fit) shape = shape.with(fits_[fit].shape);
  return shape;
}

void Booster::describe_fits() {
  std::vector<TreeSetting> trees;
  for (const Fit& fit : fits_) {
    const FitStart& start = fit.targets->start;
    for (std::uint32_t output = 0; output < outputs_; ++output) {
      trees.emplace_back(*fit.parameters, fit.shape, fit.binning->bins.features.size(),
                         start.training_rows, start.scale, output);
    }
  }
  Index wave_trees = 0;
  for (const auto& [matrix, grower] : growers_) {
    wave_trees = std::max(wave_trees, grower->wave_trees());
  }
  // The old ones go first, so that their memory can serve again.
  gradients_.reset();
  quantiser_.reset();
  gradients_ = std::make_unique<Gradients>(team_, problem_, rows_, fits_);
  quantiser_ = std::make_unique<Quantiser>(team_, trees, wave_trees, rows_.count(), rows_.pitch(),
                                           rows_.part().begin);
}

void Booster::grow_round(int round) {
  // Random draws go on where the earlier model left off.
  if (problem_.continuation) round += problem_.continuation->rounds();
  clock_.enter("gradients");
  gradients_->start_round(round, margins_.data());
  for (const auto& [matrix, grower] : growers_) {
    const Range fits = fits_on(matrix);
    Index first_symmetric = fits.begin;
    while (first_symmetric < fits.end && !fits_[first_symmetric].shape.symmetric) ++first_symmetric;
    grow_in_waves(round, *grower, {fits.begin, first_symmetric});
    grow_in_waves(round, *grower, {first_symmetric, fits.end});
  }
}

void Booster::grow_in_waves(int round, Grower& grower, Range fits) {
  const Index trees = fits.size() * outputs_;
  const Index waves = divide_up(trees, grower.wave_trees());
  for (Index number = 0; number < waves; ++number) {
    const Range part = even_part(trees, waves, number);
    const Range wave{fits.begin * outputs_ + part.begin, fits.begin * outputs_ + part.end};
    if (wave.begin > 0) clock_.enter("gradients");
    gradients_->find(wave, quantiser_->stashed(), quantiser_->start_wave());
    grower.grow(quantiser_->quantise(round, wave),
                shape_of({wave.begin / outputs_, divide_up(wave.end, outputs_)}),
                margins_.data() + wave.begin * rows_.pitch());
  }
}

void Booster::retain(const std::vector<int>& trials) {
  const Index floats = outputs_ * rows_.pitch();
  Index kept = 0;
  for (Index fit = 0; fit < std::ssize(fits_); ++fit) {
    if (std::ranges::find(trials, fits_[fit].trial) == trials.end()) continue;
    if (kept < fit && floats > 0) {
      team_.stream.copy(margins_.data() + kept * floats, margins_.data() + fit * floats,
                        floats * sizeof(float));
    }
    fits_[kept++] = fits_[fit];
  }
  fits_.resize(kept);
  describe_fits();
}

std::vector<Model> Booster::take_models(int rounds) {
  std::vector<Model> models;
  for (const auto& [matrix, grower] : growers_) {
    std::vector<Tree> trees = grower->take_trees();
    if (team_.communicator.rank() != 0) continue;
    const Range fits = fits_on(matrix);
    for (Index index = fits.begin; index < fits.end; ++index) {
      const Fit& fit = fits_[index];
      Model& model = models.emplace_back();
      model.schema = fit.binning->schema;
      model.parameters = fit.parameters->for_model();
      // So that training with a model's own parameters gives that model again.
      model.parameters.rounds = rounds;
      model.parameters.early_stopping_rounds.reset();
      model.centre = fit.targets->start.centre;
      model.scale = fit.targets->start.scale;
      model.intercepts = fit.targets->start.intercepts;
    }
    for (Index tree = 0; tree < rounds * fits.size() * outputs_; ++tree) {
      models[fits.begin + tree / outputs_ % fits.size()].trees.push_back(std::move(trees[tree]));
    }
  }
  if (problem_.continuation) {
    for (Model& model : models) model = problem_.continuation->complete(std::move(model));
  }
  return models;
}

}  // namespace shardboost
