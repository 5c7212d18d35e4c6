#include <gmock/gmock.h>

#include <list>
#include <numeric>

#include "data/bundles.hpp"
#include "support/refusal.hpp"
#include "support/training_fixture.hpp"
#include "training/binning.hpp"

namespace shardboost::test {
namespace {

using testing::HasSubstr;

class SparseTables : public TrainingFixture {
 protected:
  /// One too few to be stored as sparse.
  static constexpr int rare_features = 47;

  /// Has flags, numbers on both sides of zero with gaps, and numbers that are mostly missing.
  /// Twenty exclude each other, and some repeat others, so that their gains tie.
  LabelledTable rare_table(Index rows, std::uint64_t seed = 0) {
    LabelledTable data = noisy_table(rows, Objective::squared_error, seed);
    std::vector<double> target = uniforms(rows, seed + 7);
    for (int feature = 0; feature < rare_features; ++feature) {
      const int source = feature % 44;
      const bool exclusive = source >= 10 && source < 30;
      std::vector<double> chance = uniforms(rows, seed + 100 + (exclusive ? 10 : source));
      for (double& draw : chance) draw = exclusive ? std::fmod(draw + source / 20., 1) : draw;
      const double share = exclusive ? 0.012 : 0.015 / (1 + source % 7 * (source % 5));
      const auto value = [&](Index row) {
        const double level = std::floor(chance[row] / share * 40) - 15;
        if (chance[row] >= share) return source % 3 == 2 ? nan : 0;
        return source % 3 == 0 ? 1 : level == 20 ? nan : level;
      };
      for (Index row = 0; row < rows; ++row) {
        target[row] += std::isnan(value(row)) ? 0.5 : std::sin(value(row) / 9);
      }
      data.features.columns.push_back(generated("r" + std::to_string(feature), rows, value));
    }
    data.target = doubles("y", target);
    return data;
  }

  /// With one more column, which no tree can use.
  LabelledTable padded(LabelledTable data) {
    data.features.columns.push_back(doubles("zero", std::vector<double>(data.features.rows)));
    return data;
  }

  /// The same with sparse columns.
  LabelledTable listed(LabelledTable data) {
    for (Column& column : data.features.columns) {
      std::vector<std::int32_t>& rows = lists_.emplace_back();
      std::vector<double> values;
      for (std::int32_t row = 0; row < data.features.rows; ++row) {
        const double value = static_cast<const double*>(column.data)[row];
        if (value == 0 && row % 100 != 0) continue;
        rows.push_back(row);
        values.push_back(value);
      }
      column = doubles(column.name, values);
      column.listed_rows = rows;
    }
    return data;
  }

  static int stored_as_sparse(const LabelledTable& data) {
    return Dataset(data).contents().binning.bins.sparse_features;
  }

 private:
  std::list<std::vector<std::int32_t>> lists_;
};

TEST_P(SparseTables, GiveTheTreesOfPlanesUnderEveryPolicy) {
  const LabelledTable data = rare_table(5000);
  ASSERT_EQ(stored_as_sparse(data), 0);
  ASSERT_EQ(stored_as_sparse(padded(data)), rare_features + 1);
  const Dataset dataset(padded(data));
  std::vector<SparseColumn> columns(rare_features + 1);
  ThreadPool pool(1);
  ASSERT_GT(find_bundles(*dataset.contents().binning.entries[0], 5000, pool, columns), 0);
  for (Parameters parameters : std::vector<Parameters>{
           {.max_depth = 9, .subsample = 0.7},
           {.grow_policy = GrowPolicy::symmetric},
           {.grow_policy = GrowPolicy::lossguide, .max_leaves = 20, .min_child_samples = 12},
           {.reg_alpha = 1, .monotone_constraints = {{"r1", 1}, {"r2", -1}}}}) {
    parameters.rounds = 4;
    const Model planes = fit(data, parameters);
    EXPECT_TRUE(fit(padded(data), parameters).trees == planes.trees);
    EXPECT_TRUE(fit(listed(padded(data)), parameters).trees == planes.trees);
    EXPECT_TRUE(fit(listed(data), parameters) == planes);
  }
}

TEST(Bundles, HoldRunsOfExclusiveFeaturesThatFitAndPay) {
  RowEntries rows{.starts = {0}};
  for (std::uint32_t row = 0; row < 600; ++row) {
    rows.entries.push_back(Entry::of(row % 300, 2));
    rows.entries.push_back(Entry::of(300 + row % 2, 1 + row % 7));
    if (row == 5) rows.entries.push_back(Entry::of(302, 2));
    rows.starts.push_back(std::ssize(rows.entries));
  }
  std::vector<SparseColumn> columns(303);
  ThreadPool pool(2);
  EXPECT_EQ(find_bundles(rows, 640, pool, columns), 3);
  EXPECT_EQ(columns[254].first, 0);
  EXPECT_EQ(columns[255].first, 640);
  EXPECT_EQ(columns[301].first, 1280);
  EXPECT_EQ(columns[301].bin_of_code(8), 1);
  EXPECT_FALSE(columns[302].bundled);
}

TEST_P(SparseTables, ScoreValidationRowsAndFoldsAsPlanesDo) {
  const LabelledTable data = rare_table(1500);
  const LabelledTable other = rare_table(700, 1000);
  const Parameters parameters{.rounds = 4, .max_depth = 5};
  const auto curve = [&](TrainingData rows, const LabelledTable& validation) {
    return train(rows, parameters, {.validation = {validation}, .resources = resources()}).curve;
  };
  const Dataset dataset(listed(padded(data)));
  EXPECT_EQ(curve(padded(data), listed(padded(other))), curve(data, other));
  EXPECT_EQ(curve(dataset, padded(other)), curve(data, other));
  const auto out_of_fold = [&](TrainingData rows, bool strict) {
    return cross_validate(rows, parameters, {.strict_bins = strict, .resources = resources()})
        .oof.values;
  };
  EXPECT_EQ(out_of_fold(dataset, false), out_of_fold(data, false));
  EXPECT_EQ(out_of_fold(listed(padded(data)), true), out_of_fold(data, true));
}

TEST_P(SparseTables, LeaveADatasetItsOwnSparseTarget) {
  std::vector<std::int32_t> rows{3, 200, 499};
  LabelledTable data = noisy_table(500, Objective::squared_error);
  data.target = doubles("y", {1.5, -2, 4});
  data.target.listed_rows = rows;
  const Parameters parameters{.objective = Objective::squared_error, .rounds = 2};
  const Model expected = fit(data, parameters);
  const Dataset dataset(data);
  rows[0] = 4;
  EXPECT_TRUE(train(dataset, parameters, {.resources = resources()}).model == expected);
}

TEST_P(SparseTables, NeedNoPlaneAndFindFlagsThatSamplesMiss) {
  constexpr std::int32_t rows = 200'000;
  constexpr std::int32_t columns = 20'000;
  std::vector<std::int32_t> starts(rows + 1);
  std::iota(starts.begin(), starts.end(), 0);
  std::vector<std::int32_t> indices(rows);
  for (std::int32_t row = 0; row < rows; ++row) indices[row] = row % (columns - 1);
  indices[123'457] = columns - 1;
  const std::vector<float> ones(rows, 1);
  const LabelledTable data{
      Table::from_csr({rows, columns, Span<const std::int32_t>(starts),
                       Span<const std::int32_t>(indices), Span<const float>(ones)}),
      generated("y", rows, [](Index row) { return row == 123'457 ? 2.5 : 0; })};
  const Model model =
      fit(data, {.objective = Objective::squared_error, .rounds = 1, .max_depth = 2});
  EXPECT_EQ(model.trees[0].nodes[0].feature, columns - 1);
}

SB_TEST_ON_EACH_DEVICE_SET(SparseTables);

struct SmallMatrix {
  Index rows = 2;
  Index columns = 2;
  std::vector<std::int64_t> starts{0, 3, 4};
  std::vector<std::int32_t> indices{1, 0, 1, 1};
  std::vector<double> values{1, 2, 4, 8};

  [[nodiscard]] CompressedMatrix view() const {
    return {rows, columns, Span<const std::int64_t>(starts), Span<const std::int32_t>(indices),
            Span<const double>(values)};
  }
};

std::vector<double> by_columns(const Table& table) {
  std::vector<double> values;
  for (const Column& column : table.columns) {
    const Cells cells(column, table.rows, "column", CellError::Source::data);
    for (Index row = 0; row < table.rows; ++row) values.push_back(cells.at<double>(row));
  }
  return values;
}

TEST(CompressedMatrices, AreSortedAndHaveTheirRepeatsAdded) {
  EXPECT_THAT(by_columns(Table::from_csr(SmallMatrix{}.view())), testing::ElementsAre(2, 0, 5, 8));
  EXPECT_THAT(by_columns(Table::from_csc(SmallMatrix{}.view())), testing::ElementsAre(2, 5, 0, 8));
  const SmallMatrix in_order{.starts = {1, 3, 4}};
  EXPECT_THAT(by_columns(Table::from_csc(in_order.view())), testing::ElementsAre(2, 4, 0, 8));
  EXPECT_EQ(Table::from_csc(in_order.view()).storage, nullptr);
}

TEST(CompressedMatrices, AreRefusedIfDamaged) {
  for (const SmallMatrix& matrix :
       {SmallMatrix{.starts = {0, 4}}, SmallMatrix{.starts = {0, 4, 3}},
        SmallMatrix{.starts = {0, 3, 5}}, SmallMatrix{.indices = {0, 2, 0, 0}},
        SmallMatrix{.indices = {0, -1, 0, 0}}}) {
    EXPECT_THAT(refusal([&] { Table::from_csr(matrix.view()); }), HasSubstr("damaged"));
  }
}

}  // namespace
}  // namespace shardboost::test
