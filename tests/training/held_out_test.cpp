#include <gmock/gmock.h>

#include <algorithm>
#include <cmath>
#include <stdexcept>
#include <vector>

#include "support/plain_walk.hpp"
#include "support/refusal.hpp"
#include "support/training_fixture.hpp"

namespace shardboost::test {
namespace {

/// The metric of predictions, over the rows of one fold or over all.
double score_of(const LabelledTable& data, Objective objective, const std::vector<double>& values,
                const std::vector<std::int32_t>& fold_ids = {}, int fold = 0) {
  const Index outputs = std::ssize(values) / data.features.rows;
  double loss = 0;
  double total = 0;
  for (Index row = 0; row < data.features.rows; ++row) {
    if (!fold_ids.empty() && fold_ids[row] != fold) continue;
    const double weight = data.weight ? number_at(*data.weight, row) : 1;
    const double label = number_at(data.target, row);
    total += weight;
    if (objective == Objective::squared_error) {
      loss += weight * std::pow(values[row] - label, 2);
    } else if (objective == Objective::logistic) {
      loss -= weight * std::log(label == 1 ? values[row] : 1 - values[row]);
    } else {
      loss -= weight * std::log(values[row * outputs + static_cast<Index>(label)]);
    }
  }
  return objective == Objective::squared_error ? std::sqrt(loss / total) : loss / total;
}

int best_round_of(const std::vector<double>& curve) {
  return static_cast<int>(std::ranges::min_element(curve) - curve.begin()) + 1;
}

class HeldOut : public TrainingFixture {
 protected:
  static constexpr Index rows = 401;

  static Parameters stopping(Objective objective) {
    return {.objective = objective, .early_stopping_rounds = 4, .learning_rate = 0.4};
  }

  static CvResult cv(const LabelledTable& data, const Parameters& parameters,
                     const Observer& observer = {}) {
    return cross_validate(data, parameters,
                          {.folds = {.count = 3}, .resources = resources(), .observer = observer});
  }

  Column weights_from(int lightest) {
    return generated("w", rows, [=](Index row) { return lightest + row % 5; });
  }

  static void expect_consistent(const LabelledTable& data, const CvResult& result) {
    const Objective objective = result.objective;
    const std::vector<double>& oof = result.oof.values;
    ASSERT_EQ(result.fold_models.size(), 3U);
    std::vector<double> expected(oof.size(), nan);
    for (int fold = 0; fold < 3; ++fold) {
      EXPECT_EQ(result.fold_models[fold].rounds(), result.best_round);
      const std::vector<double> values = predict(result.fold_models[fold], data.features);
      for (std::size_t k = 0; k < values.size(); ++k) {
        if (result.fold_ids[k / result.oof.outputs] == fold) expected[k] = values[k];
      }
      EXPECT_NEAR(result.fold_scores[fold] / score_of(data, objective, oof, result.fold_ids, fold),
                  1, 1e-6);
    }
    EXPECT_EQ(oof, expected);
    EXPECT_NEAR(result.score / score_of(data, objective, oof), 1, 1e-6);
    EXPECT_EQ(result.score, result.curve[result.best_round - 1]);
  }
};

TEST_P(HeldOut, CrossValidationStopsAtTheBestRoundAndRefits) {
  for (const Objective objective : objectives) {
    for (const auto& weight : {std::optional<Column>(), std::optional(weights_from(1))}) {
      SCOPED_TRACE(name(objective));
      LabelledTable data = noisy_table(rows, objective);
      data.weight = weight;
      Parameters parameters = stopping(objective);
      parameters.subsample = 0.8;
      parameters.colsample_bynode = 0.7;
      const CvResult result = cv(data, parameters);
      expect_consistent(data, result);
      EXPECT_GT(result.best_round, 1);
      EXPECT_EQ(result.best_round, best_round_of(result.curve));
      EXPECT_EQ(std::ssize(result.curve), result.best_round + 4);
      const Model refit = result.model.value_or(Model{});
      EXPECT_EQ(refit.parameters.rounds, result.best_round);
      EXPECT_EQ(refit, fit(data, refit.parameters));
    }
  }
}

TEST_P(HeldOut, GivenRoundsAreAllGrown) {
  const LabelledTable data = noisy_table(rows, Objective::logistic);
  const CvResult result = cv(data, {.rounds = 37, .learning_rate = 0.5, .max_depth = 3});
  expect_consistent(data, result);
  EXPECT_EQ(result.best_round, 37);
  EXPECT_LT(best_round_of(result.curve), 37);
}

TEST_P(HeldOut, AFoldsModelIsTheOneTrainedWithoutItsRows) {
  LabelledTable data = noisy_table(rows, Objective::squared_error);
  const CvResult result = cv(data, {.rounds = 4});
  data.weight = generated("w", rows, [&](Index row) { return result.fold_ids[row] != 1; });
  EXPECT_EQ(result.fold_models[1], fit(data, {.rounds = 4}));
}

TEST_P(HeldOut, AFoldsLabelsDoNotReachItsModel) {
  LabelledTable data = noisy_table(rows, Objective::squared_error);
  const CvResult before = cv(data, {.rounds = 4});
  data.target = generated("y", rows, [&](Index row) {
    return number_at(data.target, row) * (before.fold_ids[row] == 1 ? -1e6 : 1);
  });
  const CvResult after = cv(data, {.rounds = 4});
  EXPECT_EQ(after.fold_models[1], before.fold_models[1]);
  EXPECT_NE(after.fold_models[0], before.fold_models[0]);
  expect_consistent(data, after);
}

TEST_P(HeldOut, FoldsLearnAmongRowsOfWeightZero) {
  LabelledTable data = noisy_table(rows, Objective::squared_error);
  data.weight = weights_from(0);
  const CvResult result = cv(data, {.rounds = 10, .max_depth = 3});
  expect_consistent(data, result);
  EXPECT_LT(result.score, 0.95 * result.curve.front());
}

TEST_P(HeldOut, ValidationRowsOfWeightZeroDoNotChangeTheModel) {
  const LabelledTable data = noisy_table(rows, Objective::squared_error);
  LabelledTable validation = noisy_table(rows, Objective::squared_error, 10);
  validation.weight = weights_from(0);
  EXPECT_EQ(
      train(data, {.rounds = 3}, {.validation = {validation}, .resources = resources()}).model,
      fit(data, {.rounds = 3}));
}

TEST_P(HeldOut, AClassRarerThanTheFoldsWarnsAndScoresFinitely) {
  for (const int common_classes : {1, 2}) {
    LabelledTable data = noisy_table(rows, Objective::logistic);
    data.target = generated(
        "y", rows, [=](Index row) { return row == 7 ? common_classes : row % common_classes; });
    const Objective objective = common_classes == 1 ? Objective::logistic : Objective::softmax;
    std::string warnings;
    const CvResult result = cv(data, {.objective = objective, .rounds = 5},
                               {.on_warning = [&](const std::string& text) { warnings += text; }});
    EXPECT_THAT(warnings, testing::HasSubstr("fewer than the 3 folds"));
    EXPECT_NEAR(result.score, score_of(data, objective, result.oof.values), 1e-6);
    EXPECT_LT(result.score, 1);
  }
}

TEST_P(HeldOut, AStoppedModelReproducesItsLoggedScore) {
  for (const Objective objective : objectives) {
    const LabelledTable data = noisy_table(rows + 50, objective);
    LabelledTable validation = noisy_table(rows, objective, 10);
    validation.weight = weights_from(1);
    std::vector<double> logged;
    const auto log = [&](const Progress& now) { logged.push_back(now.score.value_or(nan)); };
    const TrainResult result = train(
        data, stopping(objective),
        {.validation = {validation}, .resources = resources(), .observer = {.on_round = log}});
    const Model model = Model::from_json(result.model.to_json());
    EXPECT_EQ(logged, result.curve);
    ASSERT_EQ(model.rounds(), best_round_of(logged));
    EXPECT_EQ(std::ssize(logged), model.rounds() + 4);
    EXPECT_NEAR(score_of(validation, objective, predict(model, validation.features)) /
                    logged[model.rounds() - 1],
                1, 1e-6);
    EXPECT_EQ(model, fit(data, model.parameters));
  }
}

TEST_P(HeldOut, AnObserversExceptionEndsEveryShard) {
  const LabelledTable data = noisy_table(rows, Objective::logistic);
  for (const auto stage : {Progress::Stage::folds, Progress::Stage::refit}) {
    int last_round = 0;
    const auto interrupt = [&](const Progress& now) {
      last_round = now.round;
      if (now.stage == stage && now.round == 2) throw std::domain_error("enough");
    };
    const auto run = [&] { return cv(data, {.rounds = 5}, {.on_round = interrupt}); };
    EXPECT_EQ(refusal<std::domain_error>(run), "enough");
    EXPECT_EQ(last_round, 2);
  }
}

SB_TEST_ON_EACH_DEVICE_SET(HeldOut);

}  // namespace
}  // namespace shardboost::test
