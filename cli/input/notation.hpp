#pragma once

#include <cstdint>
#include <optional>
#include <string_view>

#include "data/text_dates.hpp"

namespace shardboost::cli {

enum class DecimalMark : std::uint8_t { unknown, point, comma };

/// How a file spells numbers and dates. Cells that depend on what is unknown are not read.
struct Notation {
  DecimalMark mark = DecimalMark::unknown;
  DateOrder order = DateOrder::unknown;

  friend bool operator==(const Notation&, const Notation&) = default;
};

/// The number that trimmed text spells, perhaps with its thousands marked. With no known mark,
/// a point is decimal and a comma is not read.
std::optional<double> parse_decimal(std::string_view text, DecimalMark mark);

/// Whether the text is digits in groups, with signs, brackets, currencies or a percent sign round
/// them.
bool resembles_number(std::string_view text);

struct Piece;

/// Finds the notation from cells that only one reading fits. Each piece of a column has a vote, if
/// most of its distinct words are numbers, or dates.
class NotationVotes {
 public:
  /// Only a piece of words counts.
  void add(const Piece& piece);
  /// Fills in what is unknown, as far as the votes tell.
  [[nodiscard]] Notation settle(Notation known) const;

 private:
  int point_over_comma_ = 0;
  int day_over_month_ = 0;
};

}  // namespace shardboost::cli
