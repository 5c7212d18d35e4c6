#include <gmock/gmock.h>

#include <string>

#include "support/plain_walk.hpp"
#include "support/training_fixture.hpp"

namespace shardboost::test {
namespace {

class Defaults : public TrainingFixture {
 protected:
  Parameters chosen(const Parameters& given, Index rows = 300,
                    Objective objective = Objective::logistic) {
    const Observer observer{.on_note = [this](const std::string& text) { notes += text + "\n"; }};
    return train(noisy_table(rows, objective), given,
                 {.resources = {"cpu", 2}, .observer = observer})
        .model.parameters;
  }

  std::string notes;
};

TEST_F(Defaults, FollowTheTableAndAreNamedInANote) {
  const Parameters small = chosen({});
  EXPECT_EQ(small.grow_policy, GrowPolicy::symmetric);
  EXPECT_EQ(small.rounds, 500);
  EXPECT_THAT(notes, testing::HasSubstr("learning_rate 0.05, grow_policy symmetric"));
  const Parameters large = chosen({.rounds = 1}, 200'000);
  EXPECT_GT(large.learning_rate, small.learning_rate);
  EXPECT_GT(large.max_depth, small.max_depth);
  EXPECT_EQ(chosen({.rounds = 1}, 300, Objective::softmax).learning_rate, 2 * small.learning_rate);
}

TEST_F(Defaults, StayPlainOnceAParameterOfTheTreesIsSetEvenToItsPlainValue) {
  const Parameters plain{.objective = Objective::logistic, .rounds = 100};
  EXPECT_EQ(chosen({.max_depth = 6}), plain);
  EXPECT_EQ(chosen({.subsample = 1}), plain);
  const Parameters own_rate = chosen({.learning_rate = 0.1});
  EXPECT_EQ(own_rate.learning_rate, 0.1);
  EXPECT_EQ(own_rate.grow_policy, GrowPolicy::symmetric);
}

TEST_F(Defaults, TrainingForTheBestRoundOfCrossValidationGivesItsModel) {
  const LabelledTable data = noisy_table(300, Objective::logistic);
  const CvResult result = cross_validate(data, {});
  EXPECT_EQ(result.model, train(data, {.rounds = result.best_round}).model);
}

TEST_F(Defaults, AColumnOfManyRandomCategoriesCostsNextToNothingAndOneWithSignalPays) {
  constexpr Index rows = 20'000;
  LabelledTable data = noisy_table(rows, Objective::squared_error);
  const CvOptions two_folds{.folds = {.count = 2}, .refit = false};
  for (const Parameters& parameters :
       {Parameters{.learning_rate = 0.2}, Parameters{.max_depth = 6}}) {
    LabelledTable wider = data;
    wider.features.columns.push_back(categorical("noise", draws(rows, 200, 40), 200));
    const double without = cross_validate(data, parameters, two_folds).score;
    EXPECT_LT(cross_validate(wider, parameters, two_folds).score, 1.002 * without);

    const std::vector<double> levels = draws(rows, 1000, 41);
    wider.features.columns.back() = categorical("signal", levels, 1000);
    wider.target = generated("y", rows, [&](Index row) {
      return number_at(data.target, row) + 15 * std::sin(levels[row]);
    });
    // Without the column the error would be 1.58 times as large.
    EXPECT_LT(cross_validate(wider, parameters, two_folds).score, 1.2 * without);
  }
}

}  // namespace
}  // namespace shardboost::test
