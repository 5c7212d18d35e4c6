#include "data/features.hpp"

#include <gmock/gmock.h>

#include <array>
#include <cstring>

#include "data/schema_inference.hpp"
#include "support/column_fixture.hpp"
#include "support/refusal.hpp"

namespace shardboost {
namespace {

using ::testing::AllOf;
using ::testing::ElementsAre;
using ::testing::HasSubstr;
using ::testing::IsEmpty;
using ::testing::IsNan;
using ::testing::StartsWith;

template <class T>
std::vector<T> read_rows(const FeatureReader& reader, Range rows) {
  std::vector<T> values(rows.size());
  reader.read(rows, values.data());
  return values;
}

Schema schema_with(std::vector<Feature> features) {
  Schema schema;
  schema.features = std::move(features);
  return schema;
}

class FeatureIntake : public ColumnFixture {
 protected:
  Schema infer(const Table& features, const std::optional<Column>& weight = {}, int threads = 1) {
    ThreadPool pool(threads);
    const LabelledTable data{features, floats("y", std::vector<float>(features.rows)), weight};
    return infer_schema(data, Labels::for_training(data, Objective::squared_error, pool), pool);
  }
  std::vector<std::string> categories_of(const Column& column,
                                         const std::optional<Column>& weight = {}) {
    return infer(table({column}), weight).features[0].categories;
  }
  template <class T>
  std::vector<T> read(const Feature& feature, const Column& column) {
    const Table data = table({column});
    return read_rows<T>(match_features(schema_with({feature}), data)[0], {0, data.rows});
  }
  std::vector<std::uint16_t> codes(std::vector<std::string> categories, const Column& column) {
    return read<std::uint16_t>({"x", true, std::move(categories)}, column);
  }
};

TEST_F(FeatureIntake, DescribesTheTable) {
  const Schema schema =
      infer(table({doubles("age", {nan, nan, nan}),
                   coded("city", {3, 0, 2}, {"Oslo", "unused", "None", "Oslo"})}));
  EXPECT_THAT(schema.features,
              ElementsAre(Feature{"age"}, Feature{"city", true, {"None", "Oslo"}}));
  EXPECT_TRUE(schema.named);
  EXPECT_EQ(schema.target, "y");
  EXPECT_THAT(categories_of(texts("x", {nullptr, nullptr})), IsEmpty());
}

TEST_F(FeatureIntake, MakesUpNamesForAPlainArray) {
  Table plain = table({floats("", {1}), floats("", {2})});
  plain.named = false;
  const Schema schema = infer(plain);
  EXPECT_THAT(schema.features, ElementsAre(Feature{"f0"}, Feature{"f1"}));
  EXPECT_FALSE(schema.named);
}

TEST_F(FeatureIntake, RefusesAnUnusableTable) {
  const auto refused = [&](const Table& data) { return refusal([&] { return infer(data); }); };
  const Column x = floats("x", {1, 2});
  EXPECT_THAT(refused(table({})), HasSubstr("no feature columns"));
  EXPECT_THAT(refused(table({x, x})), HasSubstr(R"("x" is a duplicate)"));
  EXPECT_THAT(refused(table({floats("caf\xe9", {1})})), HasSubstr(R"("caf\xe9" is not UTF-8)"));
  EXPECT_THAT(refused(table({texts("x", {"a", "\xe9"})})),
              AllOf(StartsWith("row 1"), HasSubstr("UTF-8")));
  EXPECT_THAT(refused(table({coded("x", {0, 1, 5}, {"a"})})), StartsWith("row 1"));
  EXPECT_THAT(categories_of(coded("x", {0}, {"a", "\xe9"})), ElementsAre("a"));
}

TEST_F(FeatureIntake, RowsOfWeightZeroAddNoCategory) {
  EXPECT_THAT(categories_of(texts("x", {"a", "b", "c"}), floats("w", {1, 0, 2})),
              ElementsAre("a", "c"));
}

TEST_F(FeatureIntake, SpellingsOfAWholeNumberAreOneCategory) {
  EXPECT_THAT(categories_of(texts("x", {"7.0", "7", "007", "1.1", "1.10", "v2", "v2.0"})),
              ElementsAre("007", "1.1", "1.10", "7", "v2", "v2.0"));
}

TEST_F(FeatureIntake, AnyThreadCountKeepsTheMostFrequentCategories) {
  std::vector<std::string> names(5000);
  for (std::size_t i = 0; i < names.size(); ++i) names[i] = std::to_string(10'000 + i);
  std::vector<std::int32_t> rows(100'000);
  for (std::size_t row = 0; row < rows.size(); ++row) rows[row] = row % names.size();
  rows.push_back(4999);
  // The one that is more frequent, and of the rest, which tie, the first by name.
  std::vector<std::string> expected(names.begin(), names.begin() + max_feature_bins - 2);
  expected.push_back(names.back());

  const Table data = table({coded("x", rows, names)});
  for (const int threads : {1, 3}) {
    EXPECT_EQ(infer(data, {}, threads).features[0].categories, expected);
  }
  const auto read_codes = codes(expected, data.columns[0]);
  EXPECT_EQ(read_codes.back(), max_feature_bins - 1);
  EXPECT_EQ(read_codes[4500], 0);
}

TEST_F(FeatureIntake, MatchesNamedColumnsInAnyOrder) {
  const Column extra = texts("note", {"\xff"});
  const auto readers = match_features(schema_with({{"a"}, {"b"}}),
                                      table({extra, floats("b", {2}), doubles("a", {1}), extra}));
  EXPECT_THAT(read_rows<double>(readers[0], {0, 1}), ElementsAre(1));
  EXPECT_THAT(read_rows<double>(readers[1], {0, 1}), ElementsAre(2));
  EXPECT_FALSE(readers[0].is_float32());
  EXPECT_TRUE(readers[1].is_float32());
}

TEST_F(FeatureIntake, NamesAnAbsentOrAmbiguousColumn) {
  const Schema schema = schema_with({{"price"}, {"size"}});
  const auto refused = [&](const std::vector<Column>& columns) {
    return refusal([&] { return match_features(schema, table(columns)); });
  };
  const Column size = floats("size", {1});
  EXPECT_THAT(refused({size, floats("Price", {1})}),
              AllOf(HasSubstr(R"(column "price")"), HasSubstr(R"(did you mean "Price"?)")));
  EXPECT_THAT(refused({}), HasSubstr(R"(columns "price", "size")"));
  EXPECT_THAT(refused({size, size, floats("price", {1})}), HasSubstr(R"("size" is a duplicate)"));
  EXPECT_THAT(refused({size, {.name = "price"}}), HasSubstr("points to no data"));
}

TEST_F(FeatureIntake, MatchesByPositionUnlessBothSidesHaveNames) {
  const std::array<double, 6> values{1, 2, 3, 4, 5, 6};
  Schema schema = schema_with({{"a"}, {"b"}});
  const auto readers = match_features(schema, Table::from_matrix(values.data(), 3, 2));
  EXPECT_THAT(read_rows<double>(readers[1], {1, 3}), ElementsAre(4, 6));
  EXPECT_THAT(
      refusal([&] { return match_features(schema, Table::from_matrix(values.data(), 2, 3)); }),
      HasSubstr("has 3 columns and the model has 2 features"));

  schema = schema_with({{"f0"}, {"f1"}});
  schema.named = false;
  const Table named = table({floats("b", {8}), floats("a", {9})});
  EXPECT_THAT(read_rows<float>(match_features(schema, named)[0], {0, 1}), ElementsAre(8));
  const Table made_up = table({floats("f1", {8}), floats("f0", {9})});
  EXPECT_THAT(read_rows<float>(match_features(schema, made_up)[0], {0, 1}), ElementsAre(9));
}

TEST_F(FeatureIntake, ReadsAnyStrideAndAlignment) {
  const std::array<double, 3> values{1e15 + 1, -inf, 1e300};
  std::array<char, 28> packed{};
  for (std::size_t i = 0; i < 3; ++i) std::memcpy(&packed[1 + 9 * i], &values[i], sizeof(double));
  const auto reader = [&](std::size_t first, std::ptrdiff_t stride) {
    return FeatureReader({"x"}, {"x", ColumnType::float64, &packed[first], stride}, 3,
                         CellError::Source::data);
  };
  EXPECT_THAT(read_rows<double>(reader(1, 9), {0, 3}), ElementsAre(1e15 + 1, -inf, 1e300));
  EXPECT_THAT(read_rows<double>(reader(19, -9), {1, 3}), ElementsAre(-inf, 1e15 + 1));
  EXPECT_THAT(read_rows<double>(reader(19, 0), {0, 2}), ElementsAre(1e300, 1e300));

  const std::vector<Index> rows{2, 0, 2};
  std::vector<double> gathered(3);
  reader(1, 9).gather(rows, gathered.data());
  EXPECT_THAT(gathered, ElementsAre(1e300, 1e15 + 1, 1e300));
}

TEST_F(FeatureIntake, TextForANumericFeatureMustBeNumbers) {
  EXPECT_THAT(read<double>({"x"}, texts("x", {"1.5", nullptr, "NA", "", " -2 "})),
              ElementsAre(1.5, IsNan(), IsNan(), IsNan(), -2));
  EXPECT_THAT(read<double>({"x"}, coded("x", {-1, -7}, {"unused"})), ElementsAre(IsNan(), IsNan()));
  EXPECT_THAT(refusal<CellError>([&] {
                return read<double>({"x"}, coded("x", {1, 2, 0}, {"big", "3", "small"}));
              }),
              StartsWith(R"(row 1: the column "x" is "small")"));
}

TEST_F(FeatureIntake, CategoriesAreMatchedByValueNotByCode) {
  EXPECT_THAT(codes({"a", "b"}, coded("x", {0, 1, 2, -1}, {"b", "new", "a"})),
              ElementsAre(2, 0, 1, 0));
  EXPECT_THAT(codes({"0.5", "12.0", "7"}, texts("x", {"7.0", "12", "0.50", "+7", "7e0", "7x"})),
              ElementsAre(3, 2, 1, 3, 3, 0));
  EXPECT_THAT(refusal<CellError>([&] { return codes({"café"}, texts("x", {"caf\xe9"})); }),
              HasSubstr("UTF-8"));
  EXPECT_THAT(refusal<CellError>([&] { return codes({"a"}, coded("x", {0, 1}, {"a"})); }),
              StartsWith("row 1"));
}

TEST_F(FeatureIntake, NumbersMatchTheCategoriesThatSpellThem) {
  const std::vector<std::string> categories{"-3", "0", "0.1", "02134", "1000000", "7.0", "seven"};
  const auto expected = ElementsAre(6, 2, 1, 3, 4, 5, 0, 0, 0, 0);
  const std::vector<double> values{7, -0.0, -3, 0.1, 2134, 1e6, 7.5, 8, nan, inf};
  EXPECT_THAT(codes(categories, doubles("x", values)), expected);
  EXPECT_THAT(codes(categories, floats("x", {values.begin(), values.end()})), expected);
  EXPECT_THAT(codes({}, doubles("x", {nan, 0})), ElementsAre(0, 0));
}

TEST_F(FeatureIntake, LeadingZerosKeepTrainingCategoriesApart) {
  EXPECT_THAT(codes({"007", "7"}, texts("x", {"007", "7", "7.0", "07"})), ElementsAre(1, 2, 2, 0));
  EXPECT_THAT(codes({"007", "7"}, floats("x", {7})), ElementsAre(2));
  EXPECT_THAT(codes({"007", "07"}, floats("x", {7})), ElementsAre(0));
}

TEST_F(FeatureIntake, LongIdsAreNeverMergedByRounding) {
  const std::vector<std::string> ids{"5", "9007199254740992", "9007199254740993"};
  EXPECT_THAT(codes(ids, texts("x", {"9007199254740993.0", "9007199254740992"})),
              ElementsAre(3, 2));
  EXPECT_THAT(codes({"9007199254740992"}, texts("x", {"9007199254740993"})), ElementsAre(0));
  EXPECT_THAT(codes(ids, doubles("x", {5, nan})), ElementsAre(1, 0));
  EXPECT_THAT(refusal<CellError>([&] { return codes(ids, doubles("x", {5, 0x1p53})); }),
              AllOf(StartsWith("row 1"), HasSubstr("as text")));
  EXPECT_THAT(refusal<CellError>([&] { return codes({"16777217"}, floats("x", {0x1p24F})); }),
              HasSubstr("too few digits"));
}

}  // namespace
}  // namespace shardboost
