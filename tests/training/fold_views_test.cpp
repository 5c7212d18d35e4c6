#include <gmock/gmock.h>

#include <cmath>
#include <numeric>
#include <vector>

#include "support/plain_walk.hpp"
#include "support/refusal.hpp"
#include "support/training_fixture.hpp"

namespace shardboost::test {
namespace {

std::vector<Index> run_of(Index begin, Index end) {
  std::vector<Index> rows(end - begin);
  std::iota(rows.begin(), rows.end(), begin);
  return rows;
}

class FoldViews : public TrainingFixture {
 protected:
  static constexpr Index rows = 600;

  /// With a feature of many values, so that cuts depend on the rows, and one of rare categories.
  LabelledTable rich_table(Objective objective) {
    LabelledTable data = noisy_table(rows, objective);
    data.features.columns.push_back(doubles("fine", uniforms(rows, 20)));
    data.features.columns.push_back(categorical("rare", draws(rows, 300, 21), 300));
    return data;
  }

  static CvResult cv(TrainingData data, const Parameters& parameters, Folds folds,
                     bool strict_bins = false) {
    return cross_validate(
        data, parameters,
        {.folds = std::move(folds), .strict_bins = strict_bins, .resources = resources()});
  }
};

TEST_P(FoldViews, WithStrictBinsEachFoldIsTheModelOfItsRowsAlone) {
  const std::vector<double> weights = uniforms(rows, 22);
  for (const Objective objective : objectives) {
    LabelledTable data = rich_table(objective);
    data.weight = doubles("w", weights);
    const Parameters parameters{
        .objective = objective, .rounds = 3, .max_bin = 32, .subsample = 0.8};
    const CvResult result = cv(data, parameters, {.count = 3}, true);
    EXPECT_EQ(result.model, fit(data, parameters));
    for (int fold = 0; fold < 3; ++fold) {
      data.weight = generated(
          "w", rows, [&](Index row) { return result.fold_ids[row] == fold ? 0 : weights[row]; });
      EXPECT_EQ(result.fold_models[fold], fit(data, parameters));
    }
    EXPECT_NE(result.fold_models[0].schema, result.fold_models[1].schema);
  }
}

TEST_P(FoldViews, ARowGetsTheMeanOfTheFoldsThatTestItOrNaN) {
  const LabelledTable data = rich_table(Objective::softmax);
  const Folds folds{
      .splits = {{run_of(0, 200), run_of(200, 400)}, {run_of(50, 300), run_of(300, 500)}}};
  const CvResult result = cv(data, {.early_stopping_rounds = 2, .learning_rate = 0.5}, folds);
  const std::vector<double> first = predict(result.fold_models[0], data.features);
  const std::vector<double> second = predict(result.fold_models[1], data.features);
  std::vector<double> expected(rows * 3, nan);
  for (Index k = Index{200} * 3; k < Index{500} * 3; ++k) {
    const Index row = k / 3;
    expected[k] = row < 300 ? first[k] : row < 400 ? (first[k] + second[k]) / 2 : second[k];
  }
  EXPECT_TRUE(same_bits(result.oof.values, expected));
  EXPECT_NEAR(result.score, (result.fold_scores[0] + result.fold_scores[1]) / 2, 1e-12);
}

TEST_P(FoldViews, UnusedRowsLabelsReachNothing) {
  LabelledTable data = rich_table(Objective::squared_error);
  const Folds folds{.splits = {{run_of(0, 200), run_of(200, 400)}}};
  const CvResult before = cv(data, {.rounds = 3}, folds);
  data.target = generated(
      "y", rows, [&](Index row) { return row < 400 ? number_at(data.target, row) : 1e30; });
  const CvResult after = cv(data, {.rounds = 3}, folds);
  EXPECT_EQ(after.fold_models, before.fold_models);
  EXPECT_EQ(after.curve, before.curve);
}

TEST_P(FoldViews, ARowListedTwiceCountsTwice) {
  const LabelledTable data = noisy_table(rows, Objective::squared_error);
  std::vector<Index> listed = run_of(0, 400);
  for (const Index row : run_of(0, 100)) listed.push_back(row);
  const CvResult result = cv(data, {.rounds = 1}, {.splits = {{listed, run_of(400, rows)}}});
  double sum = 0;
  for (const Index row : listed) sum += number_at(data.target, row);
  const Model& model = result.fold_models[0];
  EXPECT_NEAR(model.centre + model.scale * model.intercepts[0], sum / 500, 1e-4);
  EXPECT_EQ(model.trees[0].nodes[0].cover, 500);
}

TEST_P(FoldViews, TheEnsembleIsTheMeanOfItsModels) {
  const LabelledTable data = rich_table(Objective::logistic);
  const CvResult result = cv(data, {.rounds = 3}, {.count = 2});
  const std::vector<double> first = predict(result.fold_models[0], data.features);
  std::vector<double> mean = predict(result.fold_models[1], data.features);
  for (Index row = 0; row < rows; ++row) mean[row] = (first[row] + mean[row]) / 2;
  EXPECT_EQ(predict_mean(result.fold_models, data.features).values, mean);
  const Model other = fit(rich_table(Objective::softmax), {.rounds = 1});
  EXPECT_THROW(predict_mean({result.fold_models[0], other}, data.features), InputError);
}

TEST_P(FoldViews, ADatasetGivesTheModelsOfItsTableAndBorrowsNothing) {
  for (const Objective objective : objectives) {
    const Parameters parameters{.objective = objective, .rounds = 3, .max_bin = 500};
    const LabelledTable validation = noisy_table(90, objective, 30);
    LabelledTable data = noisy_table(rows, objective);
    std::vector<double> changing = uniforms(rows, 23);
    const Column column{"a", ColumnType::float64, changing.data(), sizeof(double)};
    data.features.columns.front() = column;
    data.weight = column;
    const TrainOptions options{.validation = {validation}, .resources = resources()};
    const TrainResult trained = train(data, parameters, options);
    const CvResult folded = cv(data, parameters, {.count = 3});

    const Dataset dataset(data, {.max_bin = 500});
    std::ranges::fill(changing, nan);
    const Parameters without_bins{.objective = objective, .rounds = 3};
    EXPECT_EQ(train(dataset, without_bins, options).model, trained.model);
    EXPECT_EQ(train(dataset, parameters, options).curve, trained.curve);
    expect_same(cv(dataset, parameters, {.count = 3}), folded);
  }
}

TEST_P(FoldViews, ADatasetRefusesOtherBins) {
  const Dataset dataset(noisy_table(rows, Objective::logistic));
  EXPECT_THAT(refusal([&] { train(dataset, {.max_bin = 16}); }),
              testing::HasSubstr("was binned with 256"));
  EXPECT_THAT(refusal([&] { cv(dataset, {}, {}, true); }), testing::HasSubstr("strict_bins"));
}

TEST_P(FoldViews, EachValidationSetHasItsCurveAndTheLastStopsTheRun) {
  const LabelledTable data = noisy_table(rows, Objective::logistic);
  const LabelledTable fresh = noisy_table(201, Objective::logistic, 30);
  const Parameters parameters{.early_stopping_rounds = 3, .learning_rate = 0.5};
  const TrainResult both =
      train(data, parameters, {.validation = {data, fresh}, .resources = resources()});
  const TrainResult last =
      train(data, parameters, {.validation = {fresh}, .resources = resources()});
  EXPECT_EQ(both.model, last.model);
  ASSERT_EQ(both.curves.size(), 2U);
  EXPECT_EQ(both.curves[1].scores, last.curve);
  EXPECT_TRUE(std::ranges::is_sorted(both.curves[0].scores, std::greater()));
}

SB_TEST_ON_EACH_DEVICE_SET(FoldViews);

}  // namespace
}  // namespace shardboost::test
