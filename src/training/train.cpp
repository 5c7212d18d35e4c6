#include "metric/evaluator.hpp"
#include "shardboost/training.hpp"
#include "training/engine.hpp"

namespace shardboost {

TrainResult train(TrainingData data, const Parameters& parameters, const TrainOptions& options) {
  const Problem problem = Problem::for_training(data, parameters, options);
  const Schedule schedule = Schedule::from(problem.parameters, !options.validation.empty());
  Engine engine(problem, problem.choose_devices(options.resources, 1), options.observer);
  Outcome outcome = engine.grow(Progress::Stage::train, problem.parameters, schedule);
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

}  // namespace shardboost
