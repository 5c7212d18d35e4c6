#include <gmock/gmock.h>

#include <vector>

#include "support/plain_walk.hpp"
#include "support/refusal.hpp"
#include "support/training_fixture.hpp"

namespace shardboost::test {
namespace {

using testing::HasSubstr;

class Continuing : public TrainingFixture {
 protected:
  static constexpr Index rows = 400;

  static TrainResult go_on(const Model& model, TrainingData data, const Parameters& parameters,
                           std::vector<LabelledTable> validation = {}) {
    return train(
        data, parameters,
        {.validation = std::move(validation), .init_model = &model, .resources = resources()});
  }

  /// Its target depends on a category from `first` to `first + 5`, and is `shift + stretch * that`.
  LabelledTable shifted_table(int first, double shift, double stretch) {
    std::vector<double> kinds = draws(rows, 6, first);
    for (double& kind : kinds) kind += first;
    const std::vector<double> x = uniforms(rows, first + 1);
    const Column target = generated("y", rows, [&](Index row) {
      return shift + stretch * (std::sin(3 * kinds[row]) + x[row]);
    });
    return {table({doubles("x", x), categorical("kind", kinds, 20)}), target};
  }
};

TEST_P(Continuing, OnTheSameRowsGivesTheModelOfOneLongerRun) {
  for (const Objective objective : objectives) {
    const LabelledTable data = noisy_table(rows, objective);
    for (Parameters parameters :
         {Parameters{}, Parameters{.subsample = 0.7, .colsample_bynode = 0.7}}) {
      parameters.rounds = 3;
      const Model first = Model::from_json(fit(data, parameters).to_json());
      parameters.rounds = 7;
      EXPECT_EQ(go_on(first, data, {.rounds = 4}).model, fit(data, parameters));
    }
  }
}

TEST_P(Continuing, OnOtherRowsKeepsTheEarlierTreesAndLearnsNewCategories) {
  const LabelledTable old_rows = shifted_table(7, 100, 1);
  const Model first = fit(old_rows, {.rounds = 5, .max_depth = 3});
  LabelledTable new_rows = shifted_table(10, 90, 30);
  std::swap(new_rows.features.columns[0], new_rows.features.columns[1]);
  const TrainResult result =
      go_on(first, new_rows, {.rounds = 30, .learning_rate = 0.5}, {new_rows});

  EXPECT_EQ(result.model.rounds(), 35);
  EXPECT_EQ(result.model.parameters.max_depth, 3);
  EXPECT_NE(result.model.scale, first.scale);
  const Predictions early = result.model.predict(old_rows.features, {.rounds = Range{0, 5}});
  EXPECT_LT(distance(early.values, predict(first, old_rows.features)), 1e-4);
  const double error =
      distance(predict(result.model, new_rows.features), numbers_of(new_rows.target, rows));
  EXPECT_NEAR(result.curve.back(), error, 1e-4);
  EXPECT_LT(error, 1);
}

TEST_P(Continuing, RefusesRowsThatDoNotSuitTheModel) {
  LabelledTable data = noisy_table(rows, Objective::softmax);
  const Model model = fit(data, {.rounds = 1});
  const auto refused = [&](TrainingData other, const Parameters& parameters = {}) {
    return refusal([&] { return go_on(model, other, parameters); });
  };
  EXPECT_THAT(refused(noisy_table(rows, Objective::logistic)),
              HasSubstr("the model has the classes"));
  EXPECT_THAT(refused(data, {.objective = Objective::poisson}), HasSubstr("its own objective"));
  EXPECT_THAT(refused(Dataset(data)), HasSubstr("needs the table"));
  const Model regression = fit(shifted_table(0, 0, 1), {.rounds = 1});
  EXPECT_THAT(refusal([&] { return go_on(regression, shifted_table(0, 1e9, 1), {}); }),
              HasSubstr("another scale"));
  data.features.columns.pop_back();
  EXPECT_THAT(refused(data), HasSubstr("missing the column \"c\""));
}

SB_TEST_ON_EACH_DEVICE_SET(Continuing);

}  // namespace
}  // namespace shardboost::test
