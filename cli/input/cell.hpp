#pragma once

#include <cstddef>
#include <cstdint>
#include <limits>
#include <string>
#include <string_view>

#include "data/text.hpp"
#include "input/notation.hpp"

namespace shardboost::cli {

enum class CellKind : std::uint8_t {
  missing,  ///< Empty, or a spelling such as `NA`.
  number,
  boolean,
  date,
  time,
  local_number,  ///< Meant as a number, in a style that is not read: `$12`, `(3)`, a stray `1,5`.
  local_date,    ///< Meant as a date, in a style that is not read: `01/02/24`.
  word,
  not_utf8,
};

inline constexpr std::size_t cell_kinds = static_cast<std::size_t>(CellKind::not_utf8) + 1;

/// Whether a cell of this kind can stand in a numeric column.
constexpr bool has_value(CellKind kind) { return kind <= CellKind::time; }

struct Cell {
  CellKind kind = CellKind::missing;
  /// Dates are seconds since 1970 in UTC, and times of day seconds since midnight.
  double value = std::numeric_limits<double>::quiet_NaN();
};

/// What trimmed text means, taken alone.
Cell parse_cell(std::string_view text, Notation notation = {});

/// Whether the text is a whole number that a double cannot hold.
bool loses_digits(std::string_view text);

}  // namespace shardboost::cli
