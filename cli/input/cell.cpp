#include "input/cell.hpp"

#include <algorithm>
#include <cmath>
#include <initializer_list>

#include "data/long_integers.hpp"

namespace shardboost::cli {
namespace {

/// No date, local number or spelling of a missing value is longer.
constexpr std::size_t longest_value = 40;

bool is_one_of(std::string_view text, std::initializer_list<std::string_view> choices) {
  return std::ranges::find(choices, text) != choices.end();
}

Cell parse_short_text(std::string_view text, DateOrder order) {
  if (const auto seconds = parse_date(text, order)) return {CellKind::date, *seconds};
  if (const auto seconds = parse_time(text)) return {CellKind::time, *seconds};
  const std::string lower = lower_case(text);
  if (is_one_of(lower, {"na", "n/a", "#n/a", "<na>", "nat", "null", "none", "\\n", "?"})) return {};
  if (is_one_of(lower, {"true", "false"})) return {CellKind::boolean, lower == "true" ? 1.0 : 0.0};
  if (resembles_date(text)) return {CellKind::local_date};
  return {resembles_number(text) ? CellKind::local_number : CellKind::word};
}

}  // namespace

Cell parse_cell(std::string_view text, Notation notation) {
  if (text.empty()) return {};
  if (const auto number = parse_decimal(text, notation.mark)) {
    return std::isnan(*number) ? Cell{} : Cell{CellKind::number, *number};
  }
  if (!is_utf8(text)) return {CellKind::not_utf8};
  return text.size() > longest_value ? Cell{CellKind::word}
                                     : parse_short_text(text, notation.order);
}

bool loses_digits(std::string_view text) {
  if (text.starts_with('-')) text.remove_prefix(1);
  std::uint64_t whole = 0;
  const std::errc error = read_number(text, whole);
  return error == std::errc{} ? is_rounded(whole) : error == std::errc::result_out_of_range;
}

}  // namespace shardboost::cli
