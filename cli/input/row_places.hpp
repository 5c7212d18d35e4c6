#pragma once

#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "shardboost/runtime/config.hpp"

namespace shardboost::cli {

/// The line on which each row starts, kept only where it is not the line after the last row's.
class RowLines {
 public:
  struct Run {
    Index first_row;
    Index first_line;
  };

  RowLines() = default;
  RowLines(std::vector<Run> runs, Index rows) : runs_(std::move(runs)), rows_(rows) {}

  /// Appends `count` rows on consecutive lines.
  void add(Index first_line, Index count = 1);
  /// Appends rows whose lines were counted from `first_line`.
  void append(const RowLines& later, Index first_line);

  [[nodiscard]] Index rows() const { return rows_; }
  [[nodiscard]] const std::vector<Run>& runs() const { return runs_; }
  [[nodiscard]] Index line(Index row) const;

 private:
  std::vector<Run> runs_;
  Index rows_ = 0;
};

struct FileRows {
  std::string path;
  /// `line`, or `row` for a file that has no lines.
  std::string unit;
  RowLines lines;
};

/// Where the rows of a table came from, file after file.
using RowPlaces = std::vector<FileRows>;

Index rows_of(const RowPlaces& places);

/// `sales.csv, line 18204: PROBLEM`.
std::string at_line(std::string_view path, Index line, std::string_view problem,
                    std::string_view unit = "line");
std::string at_row(const RowPlaces& places, Index row, std::string_view problem);

}  // namespace shardboost::cli
