#include "data/long_integers.hpp"

#include <fmt/format.h>

#include <atomic>
#include <vector>

#include "data/cells.hpp"
#include "data/text.hpp"

namespace shardboost {
namespace {

template <class T>
bool has_rounded(const Cells& cells, Range rows) {
  for (Index row = rows.begin; row < rows.end; ++row) {
    if (is_rounded(cells.at<T>(row))) return true;
  }
  return false;
}

}  // namespace

void warn_of_long_integers(const Table& features, const Observer& observer, ThreadPool& pool) {
  if (!observer.on_warning) return;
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

  std::vector<std::string> names;
  for (std::size_t index = 0; index < rounded.size(); ++index) {
    if (rounded[index]) names.push_back(features.columns[index].name);
  }
  if (names.empty()) return;
  observer.on_warning(fmt::format(
      "whole numbers past 2^53 in {} are rounded to 16 digits, so close ones count as equal; to "
      "tell them apart, subtract a base value or make them categories",
      quote_some(names)));
}

}  // namespace shardboost
