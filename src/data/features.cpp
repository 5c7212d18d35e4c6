#include "data/features.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <unordered_map>
#include <unordered_set>

#include "data/category_index.hpp"
#include "data/text.hpp"
#include "shardboost/suggest.hpp"

namespace shardboost {
namespace {

/// The counted rows in each slot of a text column.
std::vector<std::int32_t> count_slots(const Cells& cells, std::size_t slots,
                                      const CountedRows& counted, ThreadPool& pool) {
  // Each part has its own counts, so it needs enough rows to be worth them.
  const Index least_rows = std::max(Index{1} << 15, 4 * static_cast<Index>(slots));
  const Index parts = std::clamp<Index>(cells.rows() / least_rows, 1, pool.size());
  std::vector<std::vector<std::int32_t>> counts(static_cast<std::size_t>(parts));
  pool.run(parts, [&](Index part, int) {
    std::vector<std::int32_t> own(slots);
    const Range rows = even_part(cells.rows(), parts, part);
    for (Index row = rows.begin; row < rows.end; ++row) {
      own[cells.slot_at(row)] += counted.has(row) ? 1 : 0;
    }
    counts[static_cast<std::size_t>(part)] = std::move(own);
  });
  for (std::size_t part = 1; part < counts.size(); ++part) {
    for (std::size_t slot = 0; slot < slots; ++slot) counts[0][slot] += counts[part][slot];
  }
  return std::move(counts[0]);
}

std::vector<std::string> find_categories(const Column& column, const CountedRows& counted,
                                         ThreadPool& pool) {
  const Cells cells(column, counted.table_rows(), "column", CellError::Source::data);
  check_utf8(cells, column);
  const auto slot_rows = count_slots(cells, column.categories.size() + 1, counted, pool);
  std::vector<CategoryCount> counts;
  for (std::size_t slot = 1; slot < slot_rows.size(); ++slot) {
    const std::string& name = column.categories[slot - 1];
    if (slot_rows[slot] > 0 && !name.empty()) counts.push_back({name, slot_rows[slot]});
  }
  counts = merge_categories(counts);

  constexpr int most = max_feature_bins - 1;
  if (std::ssize(counts) > most) {
    std::ranges::nth_element(counts, counts.begin() + most, [](const auto& a, const auto& b) {
      return a.rows != b.rows ? a.rows > b.rows : a.name < b.name;
    });
    counts.resize(most);
  }
  std::vector<std::string> categories;
  categories.reserve(counts.size());
  for (const CategoryCount& count : counts) categories.emplace_back(count.name);
  std::ranges::sort(categories);
  return categories;
}

std::optional<double> parse_feature(std::string_view text) {
  return parse_cell(boolean_as_number(text));
}

void check_name(std::string_view name) {
  if (is_utf8(name)) return;
  throw InputError("the column name " + quote(name) + " is not UTF-8; save the data as UTF-8");
}

[[noreturn]] void refuse_duplicate(std::string_view name) {
  throw InputError("the column name " + quote(name) + " is a duplicate; rename or drop one column");
}

[[noreturn]] void refuse_absent(const std::vector<std::string>& absent, const Schema& schema,
                                const Table& table, CellError::Source source) {
  std::unordered_set<std::string_view> taken;
  for (const Feature& feature : schema.features) taken.insert(feature.name);
  std::vector<std::string> spare;
  for (const Column& column : table.columns) {
    if (!taken.contains(column.name)) spare.push_back(column.name);
  }
  const bool one = absent.size() == 1;
  throw InputError(fmt::format("{} is missing the {} {}, which the model needs{}",
                               table_title(source), one ? "column" : "columns", quote_some(absent),
                               one ? did_you_mean(absent.front(), spare) : ""));
}

std::vector<const Column*> columns_by_name(const Schema& schema, const Table& table,
                                           CellError::Source source) {
  // A repeated name maps to null: it matters only if the model needs it.
  std::unordered_map<std::string_view, const Column*> named(table.columns.size());
  for (const Column& column : table.columns) {
    const auto [place, is_new] = named.try_emplace(column.name, &column);
    if (!is_new) place->second = nullptr;
  }
  std::vector<const Column*> columns;
  std::vector<std::string> absent;
  for (const Feature& feature : schema.features) {
    const auto found = named.find(feature.name);
    if (found == named.end()) {
      absent.push_back(feature.name);
    } else if (found->second == nullptr) {
      refuse_duplicate(feature.name);
    } else {
      columns.push_back(found->second);
    }
  }
  if (!absent.empty()) refuse_absent(absent, schema, table, source);
  return columns;
}

std::vector<const Column*> columns_by_position(const Schema& schema, const Table& table,
                                               CellError::Source source) {
  if (table.columns.size() != schema.features.size()) {
    throw InputError(fmt::format(
        "{} has {} columns and the model has {} features; without names on both sides, columns "
        "are matched by position and their numbers must be equal",
        table_title(source), table.columns.size(), schema.features.size()));
  }
  std::vector<const Column*> columns;
  columns.reserve(table.columns.size());
  for (const Column& column : table.columns) columns.push_back(&column);
  return columns;
}

/// Made-up names count only if the table uses them too.
bool matches_by_name(const Schema& schema, const Table& table) {
  const auto is_first_feature = [&](const Column& column) {
    return column.name == schema.features.front().name;
  };
  return table.named && (schema.named || std::ranges::any_of(table.columns, is_first_feature));
}

}  // namespace

Schema infer_schema(const LabelledTable& data, const CountedRows& counted, ThreadPool& pool) {
  const Table& table = data.features;
  if (table.columns.empty()) {
    throw InputError("the data has no feature columns; give at least one besides the target");
  }
  check_name(data.target.name);
  Schema schema{.features = {},
                .named = table.named,
                .target = data.target.name,
                .classes = counted.labels().classes(),
                .numeric_classes = counted.labels().numeric_classes(),
                .offset = counted.labels().offset_name()};
  std::unordered_set<std::string_view> names;
  for (const Column& column : table.columns) {
    Feature feature{.name = table.named ? column.name : fmt::format("f{}", schema.features.size()),
                    .categorical = column.type == ColumnType::category};
    check_name(feature.name);
    if (table.named && !names.insert(column.name).second) refuse_duplicate(column.name);
    if (feature.categorical) feature.categories = find_categories(column, counted, pool);
    schema.features.push_back(std::move(feature));
  }
  return schema;
}

FeatureReader::FeatureReader(const Feature& feature, const Column& column, Index rows,
                             CellError::Source source)
    : categorical_(feature.categorical) {
  if (feature.coded && column.type == ColumnType::category) {
    throw InputError(
        fmt::format("the column {} holds categories, but the model knows only their codes; give "
                    "those as numbers, such as pandas' .cat.codes",
                    quote(column.name)));
  }
  const Cells cells(column, rows, "column", source);
  if (categorical_) {
    categories_ = CategoryReader(cells, column, feature.categories);
    return;
  }
  check_entries(
      cells, column, [](std::string_view text) { return parse_feature(text).has_value(); },
      "but the model was trained on numbers there; correct the value or leave it empty");
  std::vector<double> values;
  values.reserve(column.categories.size());
  for (const std::string& entry : column.categories) {
    values.push_back(parse_feature(entry).value_or(NAN));
  }
  numbers_ = NumberReader(cells, values);
}

bool FeatureReader::is_float32() const {
  return !categorical_ && numbers_.cells().type() == ColumnType::float32;
}

void FeatureReader::read(Range rows, float* out) const { numbers_.read(rows, out); }

void FeatureReader::read(Range rows, double* out) const { numbers_.read(rows, out); }

void FeatureReader::gather(Span<const Index> rows, double* out) const {
  numbers_.gather(rows, out);
}

void FeatureReader::read(Range rows, std::uint16_t* out) const { categories_.read(rows, out); }

std::vector<FeatureReader> match_features(const Schema& schema, const Table& table,
                                          CellError::Source source) {
  const auto columns = matches_by_name(schema, table) ? columns_by_name(schema, table, source)
                                                      : columns_by_position(schema, table, source);
  std::vector<FeatureReader> readers;
  readers.reserve(columns.size());
  for (std::size_t i = 0; i < columns.size(); ++i) {
    readers.emplace_back(schema.features[i], *columns[i], table.rows, source);
  }
  return readers;
}

}  // namespace shardboost
