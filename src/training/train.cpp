#include "metric/evaluator.hpp"
#include "shardboost/training.hpp"
#include "training/checkpointer.hpp"
#include "training/engine.hpp"
#include "training/together.hpp"

namespace shardboost {
namespace {

/// Has the run start from the trees of `init_model`, and then from those of a checkpoint.
std::optional<Checkpointer> take_earlier_trees(Problem& problem, const LabelledTable& data,
                                               const TrainOptions& options, Course& course) {
  std::vector<const Table*> tables{&data.features};
  for (const LabelledTable& validation : options.validation) tables.push_back(&validation.features);
  const PredictOptions predicting{
      .raw = true, .resources = problem.resources, .on_step = options.observer.on_step};
  std::optional<Continuation>& origin = problem.continuation;
  if (origin) origin->score(tables, problem.tables, predicting);
  if (!options.checkpoint) return {};
  // Its fingerprint takes in the origin's sums.
  Checkpointer checkpointer(problem, options, *options.checkpoint);
  std::optional<Model> saved = checkpointer.resume(course);
  if (!saved) return checkpointer;
  Continuation resumed(std::move(*saved), problem.binning.schema, problem.parameters);
  resumed.score(tables, problem.tables, predicting, origin ? &*origin : nullptr);
  problem.continuation = std::move(resumed);
  return checkpointer;
}

TrainResult train_here(TrainingData data, const Parameters& parameters,
                       const TrainOptions& options) {
  if (options.checkpoint && data.table == nullptr) {
    throw InputError("a checkpoint needs the table itself, since a dataset is binned already");
  }
  Problem problem = Problem::for_training(data, parameters, options);
  Course course(Schedule::from(problem.parameters, !options.validation.empty()),
                metrics_of(problem.parameters).back().higher_is_better);
  std::optional<Checkpointer> checkpointer =
      data.table != nullptr ? take_earlier_trees(problem, *data.table, options, course)
                            : std::nullopt;

  Engine engine(problem, problem.choose_devices(1), options.observer);
  Outcome outcome = engine.grow(Progress::Stage::train, problem.parameters, std::move(course),
                                checkpointer ? &*checkpointer : nullptr);
  engine.finish();

  const std::vector<MetricInfo> metrics = metrics_of(problem.parameters);
  TrainResult result{.model = std::move(outcome.models.front()),
                     .metric = metrics.back().name,
                     .curve = outcome.course.curve(),
                     .curves = {}};
  for (int set = 0; set < std::ssize(options.validation); ++set) {
    for (std::size_t metric = 0; metric < metrics.size(); ++metric) {
      Curve& curve = result.curves.emplace_back(Curve{set, metrics[metric].name, {}});
      for (const RoundScores& scores : outcome.course.scores()) {
        curve.scores.push_back(scores[set][metric].pooled);
      }
    }
  }
  return result;
}

}  // namespace

TrainResult train(TrainingData data, const Parameters& parameters, const TrainOptions& options) {
  return together(options.resources, [&] { return train_here(data, parameters, options); });
}

}  // namespace shardboost
