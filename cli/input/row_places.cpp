#include "input/row_places.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <iterator>

namespace shardboost::cli {

void RowLines::add(Index first_line, Index count) {
  if (runs_.empty() || first_line - runs_.back().first_line != rows_ - runs_.back().first_row) {
    runs_.push_back({rows_, first_line});
  }
  rows_ += count;
}

void RowLines::append(const RowLines& later, Index first_line) {
  for (auto run = later.runs_.begin(); run != later.runs_.end(); ++run) {
    const Index end = run + 1 == later.runs_.end() ? later.rows_ : run[1].first_row;
    add(first_line + run->first_line, end - run->first_row);
  }
}

Index RowLines::line(Index row) const {
  const Run& run = *std::prev(std::ranges::upper_bound(runs_, row, {}, &Run::first_row));
  return run.first_line + row - run.first_row;
}

Index rows_of(const RowPlaces& places) {
  Index rows = 0;
  for (const FileRows& file : places) rows += file.lines.rows();
  return rows;
}

std::string at_line(std::string_view path, Index line, std::string_view problem,
                    std::string_view unit) {
  return fmt::format("{}, {} {}: {}", path, unit, line, problem);
}

std::string at_row(const RowPlaces& places, Index row, std::string_view problem) {
  for (const FileRows& file : places) {
    if (row < file.lines.rows())
      return at_line(file.path, file.lines.line(row), problem, file.unit);
    row -= file.lines.rows();
  }
  return std::string(problem);
}

}  // namespace shardboost::cli
