#include <map>

#include "training/fold_fixture.hpp"

namespace shardboost {
namespace {

using ::testing::ElementsAre;
using ::testing::HasSubstr;

class FoldAssignment : public FoldFixture {
 protected:
  Ids assign(int folds, const Column& target, const std::optional<Column>& weight = {}) {
    return plan({.count = folds}, target, weight).fold_ids();
  }
};

TEST_F(FoldAssignment, SizesDifferByOneAtMost) {
  for (const auto& [rows, folds] : {std::pair{5, 5}, {11, 2}, {1003, 7}, {70'001, 1000}}) {
    EXPECT_LE(spread(assign(folds, quantity(rows)), folds, [](Index) { return true; }), 1) << rows;
  }
}

TEST_F(FoldAssignment, ClassesAndCountedRowsAreDealtEvenly) {
  // Class 2 is rarer than the folds.
  const auto label = [](Index row) { return row % 30'000 == 1 ? 2 : (row % 11 == 0 ? 1 : 0); };
  const auto counts = [](Index row) { return row % 3 != 0; };
  const Ids ids = assign(5, generated("y", 100'003, label), generated("w", 100'003, counts));
  EXPECT_LE(spread(ids, 5, [](Index) { return true; }), 1);
  EXPECT_LE(spread(ids, 5, counts), 1);
  for (const int one : {0, 1, 2}) {
    EXPECT_LE(spread(ids, 5, [&](Index row) { return counts(row) && label(row) == one; }), 1);
  }
}

TEST_F(FoldAssignment, LabelsOfWeightZeroChangeNothing) {
  const Column weight = floats("w", {1, 0, 1, 1, 0, 1, 0});
  EXPECT_EQ(assign(2, floats("y", {0, 0, 1, 0, 0, 1, 0}), weight),
            assign(2, floats("y", {0, 1, 1, 0, 9, 1, 1}), weight));
}

TEST_F(FoldAssignment, NeighboursAndSeedsAreUnrelated) {
  const Column y = quantity(100'000);
  const Ids first = assign(4, y);
  seed = 1;
  const Ids second = assign(4, y);
  for (const std::size_t lag : {0, 1, 4, 1 << 15}) {
    const Ids& other = lag == 0 ? second : first;
    double same = 0;
    for (std::size_t row = 0; row < 60'000; ++row) same += first[row] == other[row + lag] ? 1 : 0;
    EXPECT_NEAR(same / 60'000, 0.25, 0.01) << lag;
  }
}

TEST_F(FoldAssignment, EveryArrangementIsAsLikely) {
  const Column y = quantity(4);
  std::map<Ids, int> seen;
  for (seed = 0; seed < 1200; ++seed) ++seen[assign(2, y)];
  EXPECT_EQ(seen.size(), 6U);
  for (const auto& [ids, times] : seen) EXPECT_NEAR(times, 200, 55);
}

TEST_F(FoldAssignment, AnyThreadCountGivesTheSameFolds) {
  const Column y = generated("y", 150'000, [](Index row) { return row % 7 % 3; });
  threads = 1;
  const Ids serial = assign(5, y);
  for (const int count : {2, 5}) {
    threads = count;
    EXPECT_EQ(assign(5, y), serial);
  }
}

TEST_F(FoldAssignment, ASeedKeepsItsFoldsOnEveryPlatform) {
  EXPECT_THAT(assign(3, quantity(9)), ElementsAre(2, 1, 2, 2, 0, 1, 0, 0, 1));
}

TEST_F(FoldAssignment, ShuffledFoldsIgnoreTheClasses) {
  const Folds shuffled{.count = 3, .method = Folds::Method::shuffled};
  const Column y = generated("y", 90, [](Index row) { return row % 3; });
  EXPECT_EQ(plan(shuffled, y).fold_ids(), assign(3, quantity(90)));
}

TEST_F(FoldAssignment, RepeatsStartWithThePlainFoldsAndThenDiffer) {
  const FoldPlan twice = plan({.count = 3, .repeats = 2}, quantity(60));
  const Ids& ids = twice.fold_ids();
  const Ids second(ids.begin() + 60, ids.end());
  EXPECT_EQ(Ids(ids.begin(), ids.begin() + 60), assign(3, quantity(60)));
  EXPECT_NE(second, assign(3, quantity(60)));
  EXPECT_EQ(twice.describe(), "3 shuffled folds, repeated 2 times");
  const std::vector<std::string> lines = picture(twice);
  ASSERT_EQ(lines.size(), 6U);
  for (Index row = 0; row < 60; ++row) EXPECT_EQ(lines[4][row], second[row] == 1 ? 'T' : '1');
}

TEST_F(FoldAssignment, RefusesTooFewFoldsOrRows) {
  const Column y = floats("y", {0, 1, 0, 1});
  EXPECT_THAT(refusal([&] { return assign(1, y); }), HasSubstr("folds must be 2 or more"));
  EXPECT_THAT(refusal([&] { return assign(5, y); }), HasSubstr("but the data has 4"));
  EXPECT_THAT(refusal([&] { return assign(3, y, floats("w", {1, 1, 0, 0})); }),
              HasSubstr("rows of positive weight, but the data has 2"));
}

}  // namespace
}  // namespace shardboost
