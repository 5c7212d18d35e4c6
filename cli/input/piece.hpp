#pragma once

#include <array>
#include <cmath>
#include <cstdint>
#include <span>
#include <string>
#include <string_view>
#include <variant>
#include <vector>

#include "input/cell.hpp"
#include "shardboost/runtime/config.hpp"

namespace shardboost::cli {

/// What a column is to be read as.
enum class Reading : std::uint8_t {
  automatic,  ///< Its cells decide.
  label,      ///< The same, but booleans keep their spelling.
  number,
  text,
};

/// How many cells of each kind some rows have, and the first of each.
class Census {
 public:
  struct Tally {
    Index count = 0;
    Index first_row = 0;
    std::string first_text;
  };

  /// Rows must come in ascending order.
  void add(CellKind kind, Index row, std::string_view text, Index count = 1) {
    Tally& tally = tallies_[static_cast<std::size_t>(kind)];
    if (tally.count == 0) tally = {0, row, std::string(text)};
    tally.count += count;
  }
  /// Adds the census of later rows, which start at `first_row`.
  void append(const Census& later, Index first_row);

  const Tally& operator[](CellKind kind) const { return tallies_[static_cast<std::size_t>(kind)]; }

  /// As `Column::rounded`.
  bool rounded = false;

 private:
  std::array<Tally, cell_kinds> tallies_;
};

struct Words {
  /// Positions in `dictionary`; -1 is missing.
  std::vector<std::int32_t> codes;
  std::vector<std::string> dictionary;
};

using Values = std::variant<std::vector<double>, std::vector<float>, Words>;

/// Consecutive rows of one column. Whether the column is numeric shows only in all its pieces.
struct Piece {
  Values values;
  Census census;

  [[nodiscard]] Index rows() const;
  [[nodiscard]] bool is_text() const { return std::holds_alternative<Words>(values); }
};

/// The cells of a piece for as long as all have values.
struct NumberCells {
  void add(Cell cell, std::string_view text) {
    census.add(cell.kind, std::ssize(values), text);
    values.push_back(cell.value);
    if (std::abs(cell.value) >= 0x1p53) [[unlikely]] {
      census.rounded = census.rounded || loses_digits(text);
    }
  }
  /// False, and adds nothing, for a cell that makes the piece text.
  bool add(std::string_view text, Reading reading, Notation notation);

  std::vector<double> values;
  Census census;
};

/// Numbers if `reading` allows them and every cell has a value, else words.
Piece parse_cells(std::span<const std::string_view> cells, Reading reading, Notation notation = {});

/// Words, whatever they look like. Empty ones are missing.
Piece collect_words(std::span<const std::string_view> cells);

/// Frees the pieces as it goes. Text pieces in a numeric column have no words.
Values join_numbers(std::vector<Piece> pieces);
Words join_words(const std::vector<Piece>& pieces);

}  // namespace shardboost::cli
