#include "data/features.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <unordered_map>
#include <unordered_set>

#include "data/category_index.hpp"
#include "data/text.hpp"
#include "data/text_dates.hpp"
#include "shardboost/suggest.hpp"

namespace shardboost {
namespace {

/// Text in a numeric feature, as a frame has that was read from CSV with no types given.
std::optional<double> parse_feature(std::string_view text) {
  const auto number = parse_cell(boolean_as_number(text));
  return number ? number : parse_time(trimmed(text));
}

std::optional<double> parse_date_feature(std::string_view text) {
  const auto number = parse_cell(text);
  return number && std::isnan(*number) ? number : parse_date(trimmed(text));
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

/// Dates and plain numbers, such as a spreadsheet's count of days, do not stand for each other.
void check_dates(const Feature& feature, const Column& column, const FeatureReader& reader) {
  if (feature.categorical || column.type == ColumnType::category || feature.dates == column.dates) {
    return;
  }
  const NumberReader values(reader.cells(), column);
  for (Index row = 0; row < reader.cells().rows(); ++row) {
    if (std::isnan(values.at(row))) continue;
    throw reader.cells().error(
        row, feature.dates
                 ? "holds numbers, but the model was trained on dates there; give dates"
                 : "holds dates, but the model was trained on numbers there; give numbers");
  }
}

/// Dates that were learnt as text would all be unseen categories.
void check_text_dates(const Feature& feature, const Column& column, Index rows,
                      CellError::Source source) {
  if (!feature.categorical || !column.dates || column.type == ColumnType::category) return;
  const auto is_number = [](const std::string& text) { return decimal_key(text).has_value(); };
  if (rows == 0 || std::ranges::any_of(feature.categories, is_number)) return;
  throw Cells(column, rows, "column", source)
      .error(0, "holds dates, but the model was trained on categories there; give them as text");
}

}  // namespace

void refuse_duplicate(std::string_view name) {
  throw InputError("the column name " + quote(name) + " is a duplicate; rename or drop one column");
}

FeatureReader::FeatureReader(const Feature& feature, const Column& column, Index rows,
                             CellError::Source source, bool absent_is_missing)
    : categorical_(feature.categorical) {
  if (column.device.is_gpu()) {
    gpu_ = std::make_shared<GpuColumn>(GpuColumn{feature, column, rows});
    return;
  }
  if (feature.coded && column.type == ColumnType::category) {
    throw InputError(
        fmt::format("the column {} holds categories, but the model knows only their codes; give "
                    "those as numbers, such as pandas' .cat.codes",
                    quote(column.name)));
  }
  const Cells cells(column, rows, "column", source, absent_is_missing);
  if (categorical_) {
    categories_ = CategoryReader(cells, column, feature.categories);
    return;
  }
  const auto parse = feature.dates ? parse_date_feature : parse_feature;
  check_entries(
      cells, column, [parse](std::string_view text) { return parse(text).has_value(); },
      feature.dates
          ? "but the model was trained on dates there; write them like 2024-01-31 18:30:00"
          : "but the model was trained on numbers there; correct the value or leave it empty");
  std::vector<double> values;
  values.reserve(column.categories.size());
  for (const std::string& entry : column.categories) {
    values.push_back(parse(entry).value_or(NAN));
  }
  numbers_ = NumberReader(cells, values);
}

bool FeatureReader::is_float32() const {
  return !categorical_ &&
         with_stored_type(cells().type(), []<class T>(T) { return fits_float<T>; });
}

void FeatureReader::read(Range rows, float* out) const { numbers_.read(rows, out); }

void FeatureReader::read(Range rows, double* out) const { numbers_.read(rows, out); }

void FeatureReader::gather(Span<const Index> rows, double* out) const {
  numbers_.gather(rows, out);
}

void FeatureReader::read(Range rows, std::uint16_t* out) const { categories_.read(rows, out); }

std::vector<FeatureReader> match_features(const Schema& schema, const Table& table,
                                          CellError::Source source) {
  const bool by_name = matches_by_name(schema, table);
  const auto columns =
      by_name ? columns_by_name(schema, table, source) : columns_by_position(schema, table, source);
  std::vector<FeatureReader> readers;
  readers.reserve(columns.size());
  for (std::size_t i = 0; i < columns.size(); ++i) {
    readers.emplace_back(schema.features[i], *columns[i], table.rows, source,
                         schema.absent_is_missing);
    check_text_dates(schema.features[i], *columns[i], table.rows, source);
    if (by_name && !readers.back().on_gpu())
      check_dates(schema.features[i], *columns[i], readers.back());
  }
  return readers;
}

}  // namespace shardboost
