#include "data/cuts.hpp"

#include <gmock/gmock.h>

#include <algorithm>
#include <cmath>
#include <limits>
#include <vector>

#include "data/cut_search.hpp"
#include "data/schema_inference.hpp"
#include "support/training_fixture.hpp"

namespace shardboost::test {
namespace {

using testing::AllOf;
using testing::Each;
using testing::ElementsAre;
using testing::Ge;
using testing::Le;

class Cuts : public ColumnFixture {
 protected:
  FeatureBins bins_of(const std::vector<double>& values, int max_bin) {
    const LabelledTable data{table({doubles("x", values)}),
                             doubles("y", uniforms(ssize(values), 1))};
    ThreadPool pool(1);
    const Labels labels = Labels::for_training(data, Objective::squared_error, pool);
    const Schema schema = infer_schema(data, labels, pool);
    return find_bins(schema, match_features(schema, data.features), labels, max_bin, pool)
        .features.front();
  }

  std::vector<int> rows_by_bin(const std::vector<double>& values, int max_bin) {
    const FeatureBins bins = bins_of(values, max_bin);
    std::vector<int> counts(bins.count - 1);
    for (const double value : values) ++counts[bins.bin_of(value) - 1];
    return counts;
  }
};

TEST_F(Cuts, LieMidwayBetweenFewValuesHoweverRare) {
  std::vector<double> values(1000, 4);
  values.insert(values.end(), {8, nan, -0.0, 0, -2});
  EXPECT_THAT(bins_of(values, 5).cuts, ElementsAre(-1, 2, 6));
}

TEST_F(Cuts, SeparateNeighboursAndInfinities) {
  const double next = std::nextafter(1.0, 2.0);
  EXPECT_THAT(rows_by_bin({-inf, -1.7e308, 0, 5e-324, 1, next, 1.6e308, 1.7e308, inf}, 256),
              AllOf(testing::SizeIs(9), Each(1)));
}

TEST_F(Cuts, SeparateAFlagThatSamplesMiss) {
  for (const std::size_t row : {12'345, 400'001, 999'998}) {
    std::vector<double> values(1'000'000, 0);
    values[row] = 1;
    EXPECT_THAT(rows_by_bin(values, 256), ElementsAre(999'999, 1));
  }
}

TEST_F(Cuts, ShareRowsEvenly) {
  EXPECT_EQ(rows_by_bin(uniforms(1000, 2), 11), std::vector(10, 100));
}

TEST_F(Cuts, GiveACommonValueOneBinAndTheOthersTheRest) {
  std::vector<double> values = uniforms(900, 2);
  values.resize(10'000, 2);
  EXPECT_THAT(rows_by_bin(values, 11),
              ElementsAre(100, 100, 100, 100, 100, 100, 100, 100, 100, 9100));
}

TEST_F(Cuts, SampleAllOfALongSortedPeriodicColumn) {
  std::vector<double> values(300'000);
  for (std::size_t row = 0; row < values.size(); ++row) {
    values[row] = static_cast<double>(row % 3 * values.size() + row);
  }
  // Three standard deviations for a sample of 16,000 rows.
  EXPECT_THAT(rows_by_bin(values, 11), Each(AllOf(Ge(27'850), Le(32'150))));
}

template <class Real>
void expect_lower_bounds(const std::vector<double>& cuts) {
  constexpr Real inf = std::numeric_limits<Real>::infinity();
  std::vector<Real> values{std::numeric_limits<Real>::quiet_NaN(), -inf, inf, 0};
  for (const double cut : cuts) {
    const auto near = static_cast<Real>(cut);
    values.insert(values.end(), {std::nextafter(near, -inf), near, std::nextafter(near, inf)});
  }
  const Index count = std::ssize(values);
  values.resize(round_up(count, CutSearch<Real>::group));
  for (const VectorIsa isa : {VectorIsa::portable, VectorIsa::avx2, VectorIsa::avx512}) {
    std::vector<std::uint8_t> low(values.size());
    std::vector<std::uint8_t> high(values.size());
    CutSearch<Real>(cuts, isa).find(values.data(), count, low.data(), high.data());
    for (Index k = 0; k < count; ++k) {
      const Index below = std::ranges::lower_bound(cuts, double{values[k]}) - cuts.begin();
      const Index bin = k == 0 ? missing_bin : 1 + below;
      ASSERT_EQ(low[k] + bins_in_a_byte * high[k], bin)
          << values[k] << " among " << cuts.size() << " cuts, " << name(isa);
      ASSERT_EQ(bin_among(cuts, values[k]), bin);
    }
  }
}

TEST(CutSearch, AgreesWithLowerBound) {
  std::vector<std::vector<double>> lists{
      {-std::numeric_limits<double>::infinity(), -1e300, -1e-300, 0, 1e-300, 1e-44, 1e39, 1e300},
      {-1e300, -1, 0, 1e-40, 1, 1e39}};
  for (const int count : {0, 1, 2, 3, 15, 31, 32, 63, 64, 127, 128, 254, 255, 256, 4095}) {
    std::vector<double>& cuts = lists.emplace_back(uniforms(count, 3));
    for (double& cut : cuts) cut -= 0.5;
    std::ranges::sort(cuts);
  }
  for (const auto& cuts : lists) {
    expect_lower_bounds<float>(cuts);
    expect_lower_bounds<double>(cuts);
  }
}

}  // namespace
}  // namespace shardboost::test
