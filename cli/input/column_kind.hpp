#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "input/piece.hpp"

namespace shardboost::cli {

struct BadCell {
  Index row = 0;
  std::string problem;
};

struct ColumnKind {
  bool text = false;
  // As in `Column`.
  bool dates = false;
  bool rounded = false;
  /// The first cell that does not fit the others, if the column cannot be read.
  std::optional<BadCell> bad_cell = std::nullopt;
};

std::string not_utf8_problem(std::string_view cell, std::string_view column);

Census census_of(const std::vector<Piece>& pieces);

/// Decides on the census of a whole column. A column is numeric if at least half of its filled
/// cells are numbers, or dates, or times; any other cell in it is then a mistake and never a
/// category.
ColumnKind decide_kind(std::string_view name, Reading reading, const Census& census);

/// Whether most of a text column's distinct values start with a number, as `12 kg` does.
bool resembles_numbers(const std::vector<std::string>& dictionary);

}  // namespace shardboost::cli
