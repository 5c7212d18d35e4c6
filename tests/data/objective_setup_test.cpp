#include "data/objective_setup.hpp"

#include <gmock/gmock.h>

#include "support/column_fixture.hpp"
#include "support/refusal.hpp"

namespace shardboost {
namespace {

using ::testing::AllOf;
using ::testing::ElementsAre;
using ::testing::HasSubstr;
using ::testing::StartsWith;

class ObjectiveSetup : public ColumnFixture {
 protected:
  Labels take(const LabelledTable& data, std::optional<Objective> objective = {}) {
    return Labels::for_training(data, objective, pool);
  }
  Parameters resolve(const LabelledTable& data, const Parameters& parameters) {
    return resolve_objective(parameters, take(data, parameters.objective), nullptr);
  }
  std::string refused(const LabelledTable& data, const Parameters& parameters = {}) {
    return refusal([&] { return resolve(data, parameters); });
  }

  ThreadPool pool{2};
  LabelledTable four = labelled(doubles("y", {1, 0, 2.5, -1}));
};

TEST_F(ObjectiveSetup, ATargetOutOfRangeIsNamed) {
  EXPECT_EQ(refused(four, {.objective = Objective::poisson}),
            "row 3: the target \"y\" is -1, but count:poisson needs targets of 0 or more; remove "
            "the row or correct it");
  EXPECT_THAT(refused(four, {.objective = Objective::gamma}), StartsWith("row 1: "));
  EXPECT_THAT(refused(four, {.objective = Objective::logistic_fraction}), StartsWith("row 2: "));
  four.weight = doubles("w", {1, 1, 1, 0});
  EXPECT_EQ(refused(four, {.objective = Objective::tweedie}), "accepted");
}

TEST_F(ObjectiveSetup, BinaryLogisticOnFractionsIsTheirObjective) {
  EXPECT_EQ(take(labelled(doubles("y", {0, 0.5, 1})), Objective::logistic).objective(),
            Objective::logistic_fraction);
}

TEST_F(ObjectiveSetup, TheNoteOnGuessedClassesSaysHowToAskForCounts) {
  const Labels labels = take(labelled(generated("y", 40, [](Index row) { return row % 4; })));
  EXPECT_THAT(labels.describe_objective(),
              AllOf(HasSubstr("4 classes"), HasSubstr("count:poisson")));
}

TEST_F(ObjectiveSetup, OffsetsMustBeFiniteAndInBothTables) {
  const LabelledTable plain = four;
  four.offset = doubles("exposure", {0, 1, nan, inf});
  EXPECT_THAT(refused(four), StartsWith("row 2: the offset \"exposure\" is missing"));
  four.offset = doubles("exposure", {0, 1, 2, 3});
  EXPECT_EQ(take(four).offset_name(), "exposure");
  EXPECT_THAT(refusal([&] { return Labels::for_validation(plain, take(four), pool); }),
              HasSubstr("only the data has an offset"));
  EXPECT_THAT(refused(four, {.objective = Objective::softmax}), HasSubstr("cannot use an offset"));
}

TEST_F(ObjectiveSetup, QueriesSelectRankingAndMustBeWhole) {
  LabelledTable data = labelled(doubles("y", {1, 0, 2, 40}));
  EXPECT_THAT(refused(data, {.objective = Objective::rank_ndcg}), HasSubstr("needs a query"));
  data.query = texts("q", {"b", "b", "a", "c"});
  EXPECT_EQ(take(data).objective(), Objective::rank_ndcg);
  EXPECT_THAT(take(data).query_bounds(), ElementsAre(0, 2, 3, 4));
  EXPECT_THAT(refused(data), AllOf(StartsWith("row 3: "), HasSubstr("ndcg_exp_gain")));
  EXPECT_EQ(refused(data, {.ndcg_exp_gain = false}), "accepted");

  data.weight = doubles("w", {1, 2, 2, 3});
  EXPECT_THAT(refused(data), StartsWith("row 1: the weight \"w\" changes within a query"));
  data.query = doubles("q", {7, 8, 7, 7});
  EXPECT_THAT(refused(data), StartsWith("row 2: the query \"q\" is \"7\" again"));
  data.query = texts("q", {"b", nullptr, "a", "c"});
  EXPECT_THAT(refused(data), StartsWith("row 1: the query \"q\" is missing"));
}

TEST_F(ObjectiveSetup, PoissonLimitsItsStepsUnlessToldOtherwise) {
  const LabelledTable counts = labelled(doubles("y", {0, 3}));
  Parameters parameters{.objective = Objective::poisson};
  EXPECT_EQ(resolve(counts, parameters).max_delta_step, 0.7);
  parameters.set("max_delta_step", "0");
  EXPECT_EQ(resolve(counts, parameters).max_delta_step, 0);
}

}  // namespace
}  // namespace shardboost
