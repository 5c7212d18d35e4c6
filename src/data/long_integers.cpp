#include "data/long_integers.hpp"

#include <fmt/format.h>

#include <atomic>
#include <cmath>
#include <set>
#include <unordered_map>
#include <unordered_set>
#include <vector>

#include "data/category_index.hpp"
#include "data/cells.hpp"
#include "data/number_reader.hpp"
#include "data/text.hpp"
#include "shardboost/schema.hpp"

namespace shardboost {
namespace {

template <class T>
bool has_rounded(const Cells& cells, Range rows) {
  for (Index row = rows.begin; row < rows.end; ++row) {
    if (is_rounded(cells.at<T>(row))) return true;
  }
  return false;
}

bool is_past_exact(double number) { return std::abs(number) >= 0x1p53; }

template <class T>
std::vector<std::string> distinct_long_integers(const Cells& cells) {
  std::set<T> distinct;
  for (Index row = 0; row < cells.rows(); ++row) {
    if (is_past_exact(static_cast<double>(cells.at<T>(row)))) distinct.insert(cells.at<T>(row));
  }
  std::vector<std::string> texts;
  texts.reserve(distinct.size());
  for (const T number : distinct) texts.push_back(std::to_string(number));
  return texts;
}

}  // namespace

bool has_few_long_numbers(const Column& column, Index rows) {
  const NumberReader values(Cells(column, rows, "column", CellError::Source::data), column);
  std::unordered_set<double> seen;
  for (Index row = 0; row < rows && std::ssize(seen) <= max_feature_bins; ++row) {
    if (is_past_exact(values.at(row))) seen.insert(values.at(row));
  }
  return std::ssize(seen) <= max_feature_bins;
}

void refuse_merged_integers(const std::string& name, const std::vector<std::string>& numbers) {
  std::unordered_map<double, std::string_view> first_of;
  for (const std::string& text : numbers) {
    const double number = parse_number<double>(text).value_or(0);
    if (!is_past_exact(number)) continue;
    const std::string_view first = first_of.try_emplace(number, text).first->second;
    if (decimal_key(first) == decimal_key(text)) continue;
    throw InputError(fmt::format(
        "whole numbers past 2^53 in {} cannot be told apart, such as {} and {}; subtract a base "
        "value, make them categories or drop the column",
        quote(name), first, text));
  }
}

void warn_of_long_integers(const Table& features, const Observer& observer, ThreadPool& pool) {
  std::vector<std::atomic<bool>> rounded(features.columns.size());
  std::vector<std::pair<std::size_t, Cells>> long_columns;
  for (std::size_t index = 0; index < rounded.size(); ++index) {
    const Column& column = features.columns[index];
    rounded[index] = column.rounded;
    if (column.device.is_gpu()) continue;
    if (column.type == ColumnType::int64 || column.type == ColumnType::uint64) {
      long_columns.emplace_back(index,
                                Cells(column, features.rows, "column", CellError::Source::data));
    }
  }
  // Few enough to stay in the cache from one column of a row-major table to the next.
  constexpr Index rows_per_task = 2048;
  pool.run_ranges(long_columns.empty() ? 0 : features.rows, rows_per_task, [&](Range rows, int) {
    for (const auto& [index, cells] : long_columns) {
      if (rounded[index]) continue;
      if (cells.type() == ColumnType::int64 ? has_rounded<std::int64_t>(cells, rows)
                                            : has_rounded<std::uint64_t>(cells, rows)) {
        rounded[index] = true;
      }
    }
  });

  for (const auto& [index, cells] : long_columns) {
    const Column& column = features.columns[index];
    if (!rounded[index] || !has_few_long_numbers(column, features.rows)) continue;
    refuse_merged_integers(column.name, cells.type() == ColumnType::int64
                                            ? distinct_long_integers<std::int64_t>(cells)
                                            : distinct_long_integers<std::uint64_t>(cells));
  }

  std::vector<std::string> names;
  for (std::size_t index = 0; index < rounded.size(); ++index) {
    if (rounded[index]) names.push_back(features.columns[index].name);
  }
  if (names.empty() || !observer.on_warning) return;
  observer.on_warning(fmt::format(
      "whole numbers past 2^53 in {} are rounded to 16 digits, so close ones count as equal; to "
      "tell them apart, subtract a base value or make them categories",
      quote_some(names)));
}

}  // namespace shardboost
