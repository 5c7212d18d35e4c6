#include "training/cross_validate.hpp"

#include <algorithm>
#include <limits>

#include "metric/evaluator.hpp"
#include "model/response.hpp"
#include "training/together.hpp"

namespace shardboost {
namespace {

constexpr Index block_rows = 4096;

MetricScores scores_of(const Course& course, std::size_t metric, const MetricInfo& info) {
  const Score& final = course.scores()[course.final_round() - 1].front()[metric];
  MetricScores scores{.metric = info.name,
                      .higher_is_better = info.higher_is_better,
                      .score = final.pooled,
                      .fold_scores = final.by_part,
                      .curve = {},
                      .fold_curves = std::vector<std::vector<double>>(final.by_part.size())};
  for (const RoundScores& round : course.scores()) {
    const Score& score = round.front()[metric];
    scores.curve.push_back(score.pooled);
    for (std::size_t fold = 0; fold < score.by_part.size(); ++fold) {
      scores.fold_curves[fold].push_back(score.by_part[fold]);
    }
  }
  return scores;
}

/// Folds are added in order, so the means are the same however they were placed.
Predictions out_of_fold(const Problem& problem, const Outcome& outcome) {
  const Labels& labels = problem.labels();
  const int outputs = Response(outcome.models.front(), false).outputs();
  Predictions oof{.outputs = outputs, .values = std::vector<double>(labels.rows() * outputs)};
  std::vector<std::int32_t> tests(labels.rows());
  for (const TestedMargins& piece : outcome.tested) {
    const Response response(outcome.models[piece.fold], false);
    const Index count = std::ssize(piece.rows);
    problem.pool->run_ranges(count, block_rows, [&](Range block, int /*worker*/) {
      std::vector<double> values(outputs);
      for (Index k = block.begin; k < block.end; ++k) {
        const Index row = piece.rows[k];
        double offset = 0;
        if (labels.has_offsets()) labels.read_offsets({row, row + 1}, &offset);
        response.write(&piece.margins[k], count, values.data(), offset);
        for (int output = 0; output < outputs; ++output) {
          oof.values[row * outputs + output] += values[output];
        }
        ++tests[row];
      }
    });
  }
  problem.pool->run_ranges(labels.rows(), block_rows, [&](Range block, int /*worker*/) {
    for (Index row = block.begin; row < block.end; ++row) {
      if (tests[row] == 1) continue;
      for (double& value : Span(&oof.values[row * outputs], outputs)) {
        value = tests[row] > 0 ? value / tests[row] : std::numeric_limits<double>::quiet_NaN();
      }
    }
  });
  return oof;
}

}  // namespace

CvResult cross_validate(const Problem& problem, Engine& engine, const Parameters& parameters,
                        bool refit) {
  Outcome folds = engine.grow(Progress::Stage::folds, parameters, Schedule::from(parameters, true));
  CvResult result;
  for (const MetricInfo& metric : metrics_of(problem.parameters)) {
    result.other_metrics.push_back(scores_of(folds.course, result.other_metrics.size(), metric));
  }
  static_cast<MetricScores&>(result) = std::move(result.other_metrics.back());
  result.other_metrics.pop_back();
  result.objective = problem.objective();
  result.best_round = folds.course.final_round();
  result.folds = problem.folds->describe();
  result.repeats = problem.folds->repeats();
  if (refit) {
    result.model = std::move(
        engine.grow(Progress::Stage::refit, parameters, Schedule{.max_rounds = result.best_round})
            .models.front());
  }
  engine.finish();
  result.fold_ids = problem.folds->fold_ids();
  result.oof = out_of_fold(problem, folds);
  result.fold_models = std::move(folds.models);
  return result;
}

CvResult cross_validate(TrainingData data, const Parameters& parameters, const CvOptions& options) {
  return together(options.resources, [&] {
    Problem problem = Problem::for_folds(data, parameters, options);
    Engine engine(problem, problem.choose_devices(problem.folds->count()), options.observer);
    return cross_validate(problem, engine, problem.parameters, options.refit);
  });
}

}  // namespace shardboost
