#include "input/column_kind.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <charconv>

#include "output/text.hpp"

namespace shardboost::cli {
namespace {

/// The cells that are meant as one sort of value.
struct Family {
  CellKind kind;
  std::optional<CellKind> local_kind;
  std::string_view noun;
  std::string_view how_to_write;

  [[nodiscard]] Index count(const Census& census) const {
    return census[kind].count + (local_kind ? census[*local_kind].count : 0);
  }
};

constexpr std::array<Family, 3> families = {{
    {CellKind::number, CellKind::local_number, "number",
     "write numbers like -1234.5, with no currency or percent sign, or if they have decimal commas "
     "or "
     "marks of thousands, give --decimal-mark comma or --decimal-mark point"},
    {CellKind::date, CellKind::local_date, "date",
     "write dates like 2024-01-31 18:30:00, or if they have years of four digits, give "
     "--date-order dmy or --date-order mdy"},
    {CellKind::time, std::nullopt, "time", ""},
}};

constexpr std::array filled_kinds = {CellKind::number, CellKind::boolean,      CellKind::date,
                                     CellKind::time,   CellKind::local_number, CellKind::local_date,
                                     CellKind::word};

std::optional<BadCell> first_stray(std::string_view name, Reading reading, const Census& census,
                                   const Family& family) {
  const bool takes_booleans = reading == Reading::number && family.kind == CellKind::number;
  std::optional<CellKind> stray;
  for (const CellKind kind : filled_kinds) {
    if (census[kind].count == 0 || kind == family.kind) continue;
    if (kind == CellKind::boolean && takes_booleans) continue;
    if (!stray || census[kind].first_row < census[*stray].first_row) stray = kind;
  }
  if (!stray) return {};

  const Census::Tally& cell = census[*stray];
  std::string problem = fmt::format(
      "{} in the column {} cannot be read as a {}; {}", quote(cell.first_text), quote(name),
      family.noun,
      stray == family.local_kind ? family.how_to_write : "correct it or leave it empty");
  if (reading != Reading::number) {
    problem += fmt::format(", or read the column as text with --categorical {}", shell_word(name));
  }
  return BadCell{cell.first_row, problem};
}

}  // namespace

std::string not_utf8_problem(std::string_view cell, std::string_view column) {
  return fmt::format("{} in the column {} is not UTF-8 text; save the file as UTF-8", quote(cell),
                     quote(column));
}

Census census_of(const std::vector<Piece>& pieces) {
  Census census;
  Index rows = 0;
  for (const Piece& piece : pieces) {
    census.append(piece.census, rows);
    rows += piece.rows();
  }
  return census;
}

ColumnKind decide_kind(std::string_view name, Reading reading, const Census& census) {
  if (const Census::Tally& cell = census[CellKind::not_utf8]; cell.count > 0) {
    return {.bad_cell = BadCell{cell.first_row, not_utf8_problem(cell.first_text, name)}};
  }
  if (reading == Reading::text) return {.text = true};

  Index filled = 0;
  for (const CellKind kind : filled_kinds) filled += census[kind].count;
  if (census[CellKind::boolean].count == filled) {
    return {.text = reading == Reading::label && filled > 0};
  }

  const Family& family =
      *std::ranges::max_element(families, {}, [&](const Family& f) { return f.count(census); });
  if (reading != Reading::number && 2 * family.count(census) < filled) return {.text = true};
  return {.dates = family.kind == CellKind::date,
          .rounded = census.rounded,
          .bad_cell = first_stray(name, reading, census, family)};
}

bool resembles_numbers(const std::vector<std::string>& dictionary) {
  const auto numbers = std::ranges::count_if(dictionary, [](const std::string& word) {
    double value = 0;
    const char* const last = word.data() + word.size();
    const auto [end, error] = std::from_chars(word.data(), last, value);
    return error == std::errc{} && (end == last || *end == ' ' || word.find('.') < word.size());
  });
  return 2 * numbers > std::ssize(dictionary);
}

}  // namespace shardboost::cli
