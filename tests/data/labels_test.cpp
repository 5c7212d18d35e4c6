#include "data/labels.hpp"

#include <gmock/gmock.h>

#include <cmath>

#include "support/column_fixture.hpp"
#include "support/refusal.hpp"

namespace shardboost {
namespace {

using ::testing::AllOf;
using ::testing::ElementsAre;
using ::testing::HasSubstr;
using ::testing::IsEmpty;
using ::testing::StartsWith;

std::vector<double> targets_of(const Labels& labels) {
  std::vector<double> targets(labels.rows());
  labels.read_targets({0, labels.rows()}, targets.data());
  return targets;
}

std::vector<float> weights_of(const Labels& labels) {
  std::vector<float> weights(labels.rows());
  labels.read_weights({0, labels.rows()}, weights.data());
  return weights;
}

class LabelIntake : public ColumnFixture {
 protected:
  Labels take(const Column& target, const std::optional<Column>& weight = {}) {
    return Labels::for_training(labelled(target, weight), objective, pool);
  }
  std::string refused(const Column& target, const std::optional<Column>& weight = {}) {
    return refusal([&] { return take(target, weight); });
  }
  Labels validate(const Labels& training, const Column& target,
                  const std::optional<Column>& weight = {}) {
    return Labels::for_validation(labelled(target, weight), training, pool);
  }
  /// `first`, `first + step` and so on, over and over.
  Column cycle(Index rows, Index values, double first = 0, double step = 1) {
    return generated("y", rows, [=](Index row) { return first + step * (row % values); });
  }

  std::optional<Objective> objective;
  ThreadPool pool{2};
};

TEST_F(LabelIntake, TheTargetDecidesTheObjective) {
  EXPECT_EQ(take(cycle(4, 2, -0.5, 9)).objective(), Objective::logistic);
  EXPECT_EQ(take(texts("y", {"no", "yes"})).objective(), Objective::logistic);
  EXPECT_EQ(take(texts("y", {"a", "b", "c"})).objective(), Objective::softmax);
  EXPECT_EQ(take(cycle(15, 3)).objective(), Objective::softmax);
  EXPECT_EQ(take(cycle(100, 20, 1)).objective(), Objective::softmax);

  EXPECT_EQ(take(cycle(14, 3)).objective(), Objective::squared_error) << "too few rows a value";
  EXPECT_EQ(take(cycle(999, 21)).objective(), Objective::squared_error) << "too many values";
  EXPECT_EQ(take(cycle(999, 5, 3)).objective(), Objective::squared_error) << "not from 0 or 1";
  EXPECT_EQ(take(cycle(999, 5, 0, 2)).objective(), Objective::squared_error) << "gaps";
  EXPECT_EQ(take(cycle(999, 5, 0, 0.5)).objective(), Objective::squared_error) << "not whole";
}

TEST_F(LabelIntake, NumericClassesAreSortedByValueAndNamedPlainly) {
  objective = Objective::softmax;
  const Labels labels = take(floats("y", {10, 2, -0.0F, 0.1F, 0, -1, 100000, 2}));
  EXPECT_THAT(labels.classes(), ElementsAre("-1", "0", "0.1", "2", "10", "100000"));
  EXPECT_TRUE(labels.numeric_classes());
  EXPECT_THAT(labels.class_rows(), ElementsAre(1, 2, 1, 2, 1, 1));
  EXPECT_THAT(targets_of(labels), ElementsAre(4, 3, 1, 2, 1, 0, 5, 3));
}

TEST_F(LabelIntake, HugeNeighbouringLabelsStayApart) {
  EXPECT_THAT(targets_of(take(floats("y", {1.2345678e10F, std::nextafter(1.2345678e10F, 0.0F)}))),
              ElementsAre(1, 0));
  EXPECT_THAT(targets_of(take(doubles("y", {1e300, std::nextafter(1e300, 0.0)}))),
              ElementsAre(1, 0));
}

TEST_F(LabelIntake, TextClassesIgnoreTheOrderAndSparesOfTheDictionary) {
  const Labels labels = take(coded("y", {0, 2, 3, 0}, {"yes", "maybe", "no", "yes"}));
  EXPECT_THAT(labels.classes(), ElementsAre("no", "yes"));
  EXPECT_FALSE(labels.numeric_classes());
  EXPECT_THAT(labels.class_rows(), ElementsAre(1, 3));
  EXPECT_THAT(targets_of(labels), ElementsAre(1, 0, 1, 1));
  EXPECT_THAT(take(texts("y", {"1.0", "0", "1"})).classes(), ElementsAre("0", "1"));
}

TEST_F(LabelIntake, LogisticTakesAnyTwoLabelsAndNoMore) {
  objective = Objective::logistic;
  EXPECT_THAT(targets_of(take(floats("y", {2, 1, 2}))), ElementsAre(1, 0, 1));
  EXPECT_THAT(refused(floats("y", {0, 1, 1.5})),
              AllOf(HasSubstr(R"("y" has 3 ("0", "1", "1.5"))"), HasSubstr("multi:softprob")));
  objective = Objective::softmax;
  EXPECT_EQ(take(floats("y", {0, 1})).objective(), Objective::softmax);
}

TEST_F(LabelIntake, RefusesAQuantityOrAnIdAsClasses) {
  EXPECT_THAT(refused(texts("y", std::vector<const char*>(5, "a"))), HasSubstr("only one class"));
  objective = Objective::softmax;
  EXPECT_THAT(refused(cycle(50, 50)), HasSubstr("50 distinct values in 50 rows"));
  EXPECT_THAT(refused(cycle(9000, 1001, 0, 0.1)), HasSubstr("over 1000 distinct values"));
  EXPECT_EQ(take(cycle(9000, 1000, 0, 0.1)).class_rows(), std::vector<Index>(1000, 9));
}

TEST_F(LabelIntake, RegressionKeepsEveryFiniteValue) {
  objective = Objective::squared_error;
  const std::vector<double> values{1.7e308, -1.7e308, 5e-324, 1e15 + 1};
  const Labels labels = take(doubles("y", values));
  EXPECT_EQ(targets_of(labels), values);
  EXPECT_THAT(labels.classes(), IsEmpty());
  EXPECT_THAT(targets_of(take(floats("y", {3, 3}))), ElementsAre(3, 3));
  EXPECT_THAT(targets_of(take(texts("y", {"1.5", " 2 "}))), ElementsAre(1.5, 2));
  EXPECT_THAT(refused(texts("y", {"1.5", "two", nullptr})),
              StartsWith(R"(row 1: the target "y" is "two", not a number)"));
}

TEST_F(LabelIntake, RefusesABadWhole) {
  EXPECT_EQ(refused(floats("y", {})), "the data has no rows");
  EXPECT_THAT(refused(floats("y", {1, 1})), HasSubstr(R"("y" has only one class, "1")"));
  EXPECT_THAT(refused(floats("y", {0, 1}), floats("w", {1, 0})), HasSubstr("positive weight"));
  EXPECT_THAT(refused(floats("y", {0, 1}), floats("w", {0, 0})), HasSubstr("zero in all rows"));

  LabelledTable endless = labelled(floats("y", {0}));
  endless.target.stride = 0;
  endless.features.rows = max_rows + 1;
  EXPECT_THAT(refusal([&] { return Labels::for_training(endless, {}, pool); }), HasSubstr("limit"));
}

TEST_F(LabelIntake, NamesTheColumnAndRowOfABadCell) {
  EXPECT_THAT(refused(doubles("y", {0, nan})), StartsWith(R"(row 1: the target "y" is missing)"));
  EXPECT_THAT(refused(doubles("y", {-inf, 1})), StartsWith(R"(row 0: the target "y" is infinite)"));
  EXPECT_THAT(refused(texts("y", {"a", nullptr})),
              StartsWith("row 1: the target \"y\" is missing"));
  EXPECT_THAT(refused(texts("y", {"a", "b", " "})), StartsWith("row 2"));
  EXPECT_THAT(refused(texts("y", {"a", "\xe9"})), AllOf(StartsWith("row 1"), HasSubstr("UTF-8")));
  EXPECT_THAT(refused(coded("y", {0, 2}, {"a", "b"})), StartsWith("row 1"));

  const Column y = floats("y", {0, 1});
  EXPECT_THAT(refused(y, doubles("w", {1, -2})),
              StartsWith(R"(row 1: the weight "w" is negative (-2))"));
  EXPECT_THAT(refused(y, doubles("w", {nan, 1})), StartsWith("row 0: the weight \"w\" is missing"));
  EXPECT_THAT(refused(y, doubles("w", {1, inf})),
              StartsWith("row 1: the weight \"w\" is infinite"));
  EXPECT_THAT(refused(y, texts("w", {"1", "heavy"})), HasSubstr(R"("heavy", not a number)"));
}

TEST_F(LabelIntake, WeightsAreScaledByAPowerOfTwoAndStayPositive) {
  const Column y = floats("y", {0, 1, 0, 1});
  const Labels labels = take(y, doubles("w", {0x3p990, 0x1p990, 0, 1e-300}));
  EXPECT_TRUE(labels.weighted());
  EXPECT_THAT(weights_of(labels), ElementsAre(0.75, 0.25, 0, std::numeric_limits<float>::min()));
  EXPECT_EQ(labels.counted_rows(), 3);
  EXPECT_FALSE(labels.counts(2));
  EXPECT_TRUE(labels.counts(3));

  const Labels equal = take(y, floats("w", {0.25, 0.25, 0.25, 0.25}));
  EXPECT_FALSE(equal.weighted());
  EXPECT_THAT(weights_of(equal), ElementsAre(1, 1, 1, 1));
}

TEST_F(LabelIntake, RowsOfWeightZeroAddNoClass) {
  const Column weight = floats("w", {1, 0, 2, 0});
  for (const Column& target : {floats("y", {0, 7.5, 1, 1}), texts("y", {"b", "a", "c", "c"})}) {
    const Labels labels = take(target, weight);
    EXPECT_EQ(labels.objective(), Objective::logistic);
    EXPECT_THAT(labels.class_rows(), ElementsAre(1, 1));
    EXPECT_THAT(targets_of(labels), ElementsAre(0, 0, 1, 1));
  }
}

TEST_F(LabelIntake, ValidationLabelsAreMatchedByValue) {
  const Labels training = take(texts("y", {"1", "2", "3"}));
  const Labels labels = validate(training, floats("y", {3, 3, 9, 2}), floats("w", {1, 1, 0, 2}));
  EXPECT_EQ(labels.objective(), Objective::softmax);
  EXPECT_EQ(labels.classes(), training.classes());
  EXPECT_THAT(labels.class_rows(), ElementsAre(0, 1, 2));
  EXPECT_THAT(targets_of(labels), ElementsAre(2, 2, 0, 1));

  const Labels quantity = take(floats("y", {0.5, 1.5, 2.5}));
  EXPECT_THAT(targets_of(validate(quantity, texts("y", {"9", "9"}))), ElementsAre(9, 9));
  EXPECT_EQ(refusal([&] { return validate(quantity, floats("y", {})); }),
            "the validation data has no rows");
}

TEST_F(LabelIntake, AnUnknownValidationLabelIsACellErrorOfThatTable) {
  const Labels training = take(texts("y", {"no", "yes"}));
  try {
    validate(training, texts("y", {"yes", "maybe", nullptr}));
    FAIL();
  } catch (const CellError& error) {
    EXPECT_EQ(error.source, CellError::Source::validation);
    EXPECT_EQ(error.row, 1);
    EXPECT_EQ(error.column, "y");
    EXPECT_THAT(error.problem, AllOf(HasSubstr("\"maybe\""), HasSubstr(R"("no", "yes")")));
    EXPECT_EQ(error.what(), "row 1 of the validation data: " + error.problem);
  }
}

TEST_F(LabelIntake, AnyThreadCountFindsTheFirstBadRow) {
  constexpr Index rows = 300'000;
  const Column y = generated("y", rows, [](Index row) { return row > 131'071 ? nan : 1; });
  const Column w = generated("w", rows, [](Index row) { return row == 131'070 ? -1 : 1; });
  for (const int threads : {1, 2, 5}) {
    ThreadPool own(threads);
    EXPECT_THAT(refusal([&] { return Labels::for_training(labelled(y), {}, own); }),
                StartsWith("row 131072: the target"));
    EXPECT_THAT(refusal([&] { return Labels::for_training(labelled(y, w), {}, own); }),
                StartsWith("row 131070: the weight"));
  }
}

TEST_F(LabelIntake, AnyThreadCountFindsTheSameClasses) {
  // Sorted, so that each thread sees only some of the values.
  constexpr Index rows = 300'000;
  const Column few = generated("y", rows, [](Index row) { return 1 + row / 100'000; });
  const Column many = generated("y", rows, [](Index row) { return row / 10'000; });
  for (const int threads : {1, 2, 5}) {
    ThreadPool own(threads);
    const Labels labels = Labels::for_training(labelled(few), {}, own);
    EXPECT_EQ(labels.class_rows(), std::vector<Index>(3, 100'000));
    std::vector<double> part(3000);
    labels.read_targets({198'000, 201'000}, part.data());
    EXPECT_EQ(part[1999], 1);
    EXPECT_EQ(part[2000], 2);
    EXPECT_EQ(Labels::for_training(labelled(many), {}, own).objective(), Objective::squared_error);
  }
}

}  // namespace
}  // namespace shardboost
