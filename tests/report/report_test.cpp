#include "shardboost/report.hpp"

#include <gmock/gmock.h>

#include <cmath>

#include "report/chart.hpp"
#include "support/column_fixture.hpp"
#include "support/refusal.hpp"

// The figures are checked against scikit-learn's in tests/python/test_report.py.
namespace shardboost {
namespace {

using ::testing::AllOf;
using ::testing::HasSubstr;
using ::testing::Not;

class Reports : public ColumnFixture {
 protected:
  template <class Label>
  LabelledTable data(Index rows, Label label) {
    const Column x = generated("<x>", rows, [](Index row) { return row % 30; });
    return {table({x}), generated("y", rows, label)};
  }

  const Parameters quick{.rounds = 2};
};

TEST_F(Reports, ChartsSuitTheTarget) {
  for (const auto& [values, title] :
       {std::pair{2, "ROC curve"}, {15, "The 12 commonest"}, {30, "Residuals"}}) {
    const LabelledTable rows = data(300, [count = values](Index row) { return row % count; });
    const Report report(cross_validate(rows, quick), rows);
    EXPECT_THAT(report.html(),
                AllOf(HasSubstr(title), HasSubstr("&#60;x&#62;"), Not(HasSubstr("<x>"))));
    EXPECT_THAT(report.json(), HasSubstr("\"calibration\""));
  }
}

TEST_F(Reports, ASearchAddsItsTrialsAndOutlivesItsData) {
  const LabelledTable rows = data(100, [](Index row) { return row % 30; });
  const Report report = [&] {
    const Dataset dataset(rows);
    return Report(tune(dataset, quick, {.trials = 3}), dataset);
  }();
  EXPECT_THAT(report.html(), HasSubstr("trial 2: "));
  EXPECT_THAT(report.summary_text(), HasSubstr("of 3 trials"));
}

TEST_F(Reports, RefuseOtherData) {
  const auto label = [](Index row) { return row % 2; };
  const CvResult result = cross_validate(data(100, label), quick);
  EXPECT_THAT(refusal([&] { return Report(result, data(101, label)); }), HasSubstr("came from"));
}

TEST(ReportFigures, HaveTheirDigitsAndThousandsMarks) {
  EXPECT_EQ(report::figure(-1234567.8), "-1,234,568");
  EXPECT_EQ(report::figure(-123.456, 4), "-123.5");
  EXPECT_EQ(report::figure(0.05, 3), "0.0500");
  EXPECT_EQ(report::figure(2.5e-9), "2.5e-09");
}

TEST(ReportCharts, BreakALineWhereItIsNotANumber) {
  report::Chart chart({"x", {0, 3}}, {"y", {0, 1}});
  chart.line({{0, 0}, {1, NAN}, {2, 1}, {3, 1}}, "line");
  EXPECT_THAT(chart.svg().markup(), ::testing::ContainsRegex("\"M[0-9. ]+M[0-9. ]+L[0-9. ]+\""));
}

}  // namespace
}  // namespace shardboost
