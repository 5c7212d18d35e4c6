#include <cmath>
#include <map>

#include "training/fold_fixture.hpp"

namespace shardboost {
namespace {

using ::testing::ElementsAre;
using ::testing::HasSubstr;
using ::testing::IsEmpty;
using Method = Folds::Method;

using GroupedFolds = FoldFixture;
using TimeFolds = FoldFixture;
using GivenFolds = FoldFixture;
using FoldOptions = FoldFixture;

/// 1000 groups of 1 to 63 rows, scattered over the table.
Index scattered_group(Index row) {
  return static_cast<Index>(std::sqrt(row * 7919 % 32'000 * 31.25));
}

TEST_F(GroupedFolds, KeepGroupsWholeAndFoldsEven) {
  const Column group = generated("g", 32'000, scattered_group);
  const Ids ids = plan({.group = group}, quantity(32'000)).fold_ids();
  std::map<Index, std::int32_t> fold_of;
  for (Index row = 0; row < 32'000; ++row) {
    ASSERT_EQ(fold_of.emplace(scattered_group(row), ids[row]).first->second, ids[row]);
  }
  EXPECT_LE(spread(ids, 5, [](Index) { return true; }), 2);
  seed = 1;
  EXPECT_NE(plan({.group = group}, quantity(32'000)).fold_ids(), ids);
}

TEST_F(GroupedFolds, SpreadARareClassThatComesInGroups) {
  const auto rare = [](Index row) { return row / 10 % 20 == 0 && row % 10 < 4; };
  const Column group = generated("g", 2000, [](Index row) { return row / 10; });
  for (seed = 0; seed < 10; ++seed) {
    const Ids ids = plan({.group = group}, generated("y", 2000, rare)).fold_ids();
    EXPECT_EQ(spread(ids, 5, rare), 0);
    EXPECT_LE(spread(ids, 5, [](Index) { return true; }), 20);
  }
}

TEST_F(GroupedFolds, DependOnWhichRowsAreEqualAndNotOnTheirNames) {
  const Column y = quantity(7);
  const Column numbers = doubles("g", {1e15, -0.0, 3, 0, 1e15 + 1, 3, 7});
  const Column words = texts("g", {"z", "y", "3", "y", "a", "3.0", "b"});
  EXPECT_EQ(plan({.count = 3, .group = numbers}, y).fold_ids(),
            plan({.count = 3, .group = words}, y).fold_ids());
  EXPECT_THAT(plan({.count = 2, .method = Method::modulo, .group = words}, y).fold_ids(),
              ElementsAre(0, 1, 0, 1, 1, 0, 0));
}

TEST_F(GroupedFolds, RowsOfWeightZeroFollowTheirGroupAndMoveNoOther) {
  const Column weight = floats("w", {0, 1, 1, 1, 1, 1});
  const Ids own =
      plan({.count = 2, .group = floats("g", {9, 1, 2, 3, 4, 4})}, quantity(6), weight).fold_ids();
  const Ids shared =
      plan({.count = 2, .group = floats("g", {3, 1, 2, 3, 4, 4})}, quantity(6), weight).fold_ids();
  EXPECT_EQ(Ids(own.begin() + 1, own.end()), Ids(shared.begin() + 1, shared.end()));
  EXPECT_EQ(shared[0], shared[3]);
}

TEST_F(GroupedFolds, RefuseMissingAndTooFewGroups) {
  EXPECT_THAT(refused({.count = 2, .group = texts("g", {"a", "b", "", nullptr})}, quantity(4)),
              HasSubstr("row 2: the group \"g\" is missing"));
  EXPECT_THAT(refused({.count = 3, .group = floats("g", {1, 1, 2, 2})}, quantity(4)),
              HasSubstr("at least 3 groups, but the data has 2"));
}

TEST_F(GroupedFolds, WarnOfAClassThatAFoldCannotLearn) {
  plan({.count = 2, .group = floats("g", {1, 1, 2, 2, 3, 3})}, floats("y", {1, 1, 0, 0, 0, 0}));
  EXPECT_THAT(warnings, ElementsAre(HasSubstr("trains on no row of the class \"1\"")));
}

TEST_F(TimeFolds, TrainOnThePastLessTheGap) {
  const Column time = generated("t", 9, [](Index row) { return 8 - row; });
  const FoldPlan folds = plan({.count = 3, .time = time}, quantity(9));
  EXPECT_THAT(picture(folds), ElementsAre("....TT111", "..TT11111", "TT1111111"));
  EXPECT_THAT(folds.fold_ids(), ElementsAre(2, 2, 1, 1, 0, 0, -1, -1, -1));
  EXPECT_THAT(picture(plan({.count = 3, .time = time, .gap = 2}, quantity(9))),
              ElementsAre("....TT..1", "..TT..111", "TT..11111"));
  EXPECT_THAT(refused({.count = 3, .time = time, .gap = 3}, quantity(9)), HasSubstr("below 3"));
}

TEST_F(TimeFolds, KeepEqualTimesTogetherHoweverTheyAreSpread) {
  const auto folds = [&](std::vector<double> times) {
    return picture(plan({.count = 2, .time = doubles("t", std::move(times))}, quantity(8)));
  };
  EXPECT_THAT(folds({1, 1, 1, 1, 1, 1, 2, 3}), ElementsAre("111111T.", "1111111T"));
  EXPECT_THAT(folds({-1, 0, 3, 3, 3, 3, 3, 3}), ElementsAre("1T......", "11TTTTTT"));
  EXPECT_THAT(folds({1, 2, 2, 2, 2, 2, 2, 3}), ElementsAre("1TTTTTT.", "1111111T"));
}

TEST_F(TimeFolds, CountOnlyRowsOfPositiveWeightAcrossBlocks) {
  constexpr Index rows = 150'000;
  const auto when = [](Index row) { return row * 7919 % rows; };
  const Column weight = generated("w", rows, [&](Index row) { return when(row) >= 30'000; });
  const Ids ids = plan({.time = generated("t", rows, when)}, quantity(rows), weight).fold_ids();
  for (Index row = 0; row < rows; ++row) {
    ASSERT_EQ(ids[row], std::max<Index>(when(row) - 30'000, 0) / 20'000 - 1) << row;
  }
}

TEST_F(TimeFolds, RefuseBadTimes) {
  const Column y = quantity(4);
  EXPECT_THAT(refused({.count = 2, .time = doubles("t", {1, 2, nan, inf})}, y),
              HasSubstr("row 2: the time \"t\" is missing"));
  EXPECT_THAT(refused({.count = 2, .time = texts("t", {"1", "May", "3", "4"})}, y),
              HasSubstr("row 1: the time \"t\" is \"May\""));
  EXPECT_THAT(refused({.count = 2, .time = doubles("t", {1, 2, 1, 2})}, y),
              HasSubstr("at least 3 different times, but the time \"t\" has 2"));
}

TEST_F(GivenFolds, AColumnOrdersFoldsByNameAndLeavesOutMinusOne) {
  const FoldPlan folds =
      plan({.column = texts("f", {"b", "10", "-1", "9", "a", "b"})}, quantity(6));
  EXPECT_THAT(folds.fold_ids(), ElementsAre(3, 1, -1, 0, 2, 3));
  EXPECT_EQ(picture(folds)[3], "T1111T");
  EXPECT_THAT(picture(plan({.column = floats("f", {-1, -1, 7})}, quantity(3))), ElementsAre("11T"));
}

TEST_F(GivenFolds, AColumnMustMakeUsableFolds) {
  EXPECT_THAT(refused({.column = floats("f", {1, 1, 1})}, quantity(3)),
              HasSubstr("fold 0 has no rows to train on"));
  EXPECT_THAT(refused({.column = floats("f", {-1, -1, -1})}, quantity(3)),
              HasSubstr("no row is tested"));
  EXPECT_THAT(refused({.column = quantity(2000)}, quantity(2000)),
              HasSubstr("give it as the group"));
}

TEST_F(GivenFolds, ListsMayRepeatAndLeaveOutRows) {
  const FoldPlan folds = plan({.splits = {{{0, 0, 1}, {3}}, {{1}, {3, 0}}}}, quantity(4));
  EXPECT_THAT(picture(folds), ElementsAre("21.T", "T1.T"));
  EXPECT_THAT(folds.fold_ids(), ElementsAre(1, -1, -1, 0));
  EXPECT_THAT(warnings, IsEmpty());
}

TEST_F(GivenFolds, RefuseBadLists) {
  const auto second_fold = [&](RowSplit split) {
    const Column weight = floats("w", {1, 1, 1, 0});
    return refused({.splits = {{{0}, {1}}, std::move(split)}}, quantity(4), weight);
  };
  EXPECT_THAT(second_fold({{0, 1}, {1}}), HasSubstr("fold 1 lists the row 1 both"));
  EXPECT_THAT(second_fold({{0}, {1, 1}}), HasSubstr("twice for testing"));
  EXPECT_THAT(second_fold({{0}, {4}}), HasSubstr("the rows are 0 to 3"));
  EXPECT_THAT(second_fold({{-1}, {1}}), HasSubstr("the rows are 0 to 3"));
  EXPECT_THAT(second_fold({std::vector<Index>(128), {1}}), HasSubstr("more than 127 times"));
  EXPECT_THAT(second_fold({{0}, {3}}), HasSubstr("no rows of positive weight to test"));
}

TEST_F(FoldOptions, ModuloGoesByRowNumber) {
  EXPECT_THAT(picture(plan({.count = 2, .method = Folds::parse_method("modulo")}, quantity(5))),
              ElementsAre("T1T1T", "1T1T1"));
}

TEST_F(FoldOptions, ContradictionsAreRefused) {
  const Column y = quantity(20);
  const std::vector<std::pair<Folds, const char*>> cases = {
      {{.group = y, .time = y}, "both a group and a time"},
      {{.column = y, .splits = {{{0}, {1}}}}, "both a fold column and lists"},
      {{.gap = 1}, "a gap needs a time"},
      {{.time = y, .gap = -1}, "0 or more, not -1"},
      {{.repeats = 0}, "1 or more, not 0"},
      {{.repeats = 1 << 30}, "at most 100000 folds"},
      {{.repeats = 2, .time = y}, "no number of repeats"},
      {{.method = Method::modulo, .repeats = 2}, "cannot be repeated"},
      {{.method = Method::shuffled, .time = y}, "no fold method"},
      {{.count = 5, .column = y}, "no number of folds"},
      {{.method = Method::stratified}, "need classes"}};
  for (const auto& [folds, message] : cases) EXPECT_THAT(refused(folds, y), HasSubstr(message));
  EXPECT_THAT(refusal([] { return Folds::parse_method("shufled"); }),
              HasSubstr("did you mean \"shuffled\""));
}

}  // namespace
}  // namespace shardboost
