#include "input/cell.hpp"

#include <arrow/util/value_parsing.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <cstdlib>
#include <initializer_list>
#include <optional>
#include <utility>

namespace shardboost::cli {
namespace {

/// No date, local number or spelling of a missing value is longer.
constexpr std::size_t longest_value = 40;

bool is_digit(char c) { return c >= '0' && c <= '9'; }

bool is_one_of(std::string_view text, std::initializer_list<std::string_view> choices) {
  return std::ranges::find(choices, text) != choices.end();
}

/// Past the range of a double, the nearest is zero or infinity.
std::optional<double> nearest_double(std::string_view text) {
  double value = 0;
  const std::errc error = read_number(text, value);
  if (error == std::errc::invalid_argument) return {};
  return error == std::errc{} ? value : std::strtod(std::string(text).c_str(), nullptr);
}

std::optional<double> parse_iso_8601(std::string_view text) {
  // The coarsest unit that holds the digits reaches the most years.
  constexpr std::array<std::pair<arrow::TimeUnit::type, std::int64_t>, 3> units = {
      {{arrow::TimeUnit::SECOND, 1},
       {arrow::TimeUnit::MICRO, 1'000'000},
       {arrow::TimeUnit::NANO, 1'000'000'000}}};
  static const auto parser = arrow::TimestampParser::MakeISO8601();
  for (const auto& [unit, ticks_per_second] : units) {
    std::int64_t ticks = 0;
    if ((*parser)(text.data(), text.size(), unit, &ticks)) {
      return to_seconds(ticks, ticks_per_second);
    }
  }
  return {};
}

std::optional<double> parse_date(std::string_view text) {
  if (text.size() < 10 || text[4] != text[7]) return {};
  if (text[4] != '/') return parse_iso_8601(text);
  std::string dashed(text);
  dashed[4] = dashed[7] = '-';
  return parse_iso_8601(dashed);
}

std::optional<double> parse_time(std::string_view text) {
  const std::size_t hour_digits = text.find(':');
  if (hour_digits != 1 && hour_digits != 2) return {};
  return parse_iso_8601(std::string(hour_digits == 1 ? "1970-01-01T0" : "1970-01-01T") += text);
}

/// Takes pieces off the front of a text.
class Scanner {
 public:
  explicit Scanner(std::string_view text) : rest_(text) {}

  [[nodiscard]] bool done() const { return rest_.empty(); }

  std::size_t digits() {
    return skip(
        static_cast<std::size_t>(std::ranges::find_if_not(rest_, is_digit) - rest_.begin()));
  }
  std::size_t letters() {
    return skip(std::min(rest_.find_first_not_of("abcdefghijklmnopqrstuvwxyz"), rest_.size()));
  }
  bool take(std::initializer_list<std::string_view> choices) {
    const auto* choice =
        std::ranges::find_if(choices, [&](std::string_view c) { return rest_.starts_with(c); });
    return choice != choices.end() && skip(choice->size()) > 0;
  }
  bool take_month() {
    if (!take(
            {"jan", "feb", "mar", "apr", "may", "jun", "jul", "aug", "sep", "oct", "nov", "dec"})) {
      return false;
    }
    letters();
    return true;
  }

 private:
  std::size_t skip(std::size_t count) {
    rest_.remove_prefix(count);
    return count;
  }

  std::string_view rest_;
};

/// Digits in groups, with signs, brackets, currencies or a percent sign round them.
bool is_local_number(std::string_view text) {
  Scanner scanner(text);
  const auto skip_ornaments = [&] {
    while (scanner.take(
        {"-", "\u2212", "(", ")", "$", "\u20ac", "\u00a3", "\u00a5", "%", "'", " ", "\u00a0"})) {
    }
  };
  skip_ornaments();
  if (scanner.digits() == 0) return false;
  // Only the last group may have other than three digits, which rules out versions and addresses.
  while (scanner.take({",", ".", "'", " ", "\u00a0", "\u202f"}) && scanner.digits() == 3) {
  }
  skip_ornaments();
  return scanner.done();
}

/// A day, a month and a year in any order, and perhaps a time after them.
bool is_local_date(std::string_view lower) {
  Scanner scanner(lower);
  bool has_year = false;
  bool has_month_name = false;
  bool slashed = false;
  for (int part = 0; part < 3; ++part) {
    if (part > 0) {
      slashed = scanner.take({"/"});
      if (!slashed && !scanner.take({", ", ". ", ".", "-", " "})) return false;
    }
    if (scanner.take_month()) {
      has_month_name = true;
      continue;
    }
    const std::size_t digits = scanner.digits();
    if (digits == 0 || digits == 3 || digits > 4 || (digits == 4 && has_year)) return false;
    has_year |= digits == 4;
  }
  return (has_year || has_month_name || slashed) && (scanner.done() || scanner.take({" ", "t"}));
}

Cell parse_short_text(std::string_view text) {
  if (is_digit(text.front())) {
    if (const auto seconds = parse_date(text)) return {CellKind::date, *seconds};
    if (const auto seconds = parse_time(text)) return {CellKind::time, *seconds};
  }
  const std::string lower = lower_case(text);
  if (is_one_of(lower, {"na", "n/a", "#n/a", "<na>", "nat", "null", "none", "\\n", "?"})) return {};
  if (is_one_of(lower, {"true", "false"})) return {CellKind::boolean, lower == "true" ? 1.0 : 0.0};
  if (is_local_date(lower)) return {CellKind::local_date};
  return {is_local_number(text) ? CellKind::local_number : CellKind::word};
}

}  // namespace

Cell parse_cell(std::string_view text) {
  if (text.empty()) return {};
  if (const auto number = nearest_double(text)) {
    return std::isnan(*number) ? Cell{} : Cell{CellKind::number, *number};
  }
  if (!is_utf8(text)) return {CellKind::not_utf8};
  return text.size() > longest_value ? Cell{CellKind::word} : parse_short_text(text);
}

double to_seconds(std::int64_t ticks, std::int64_t ticks_per_second) {
  const std::int64_t whole = ticks / ticks_per_second;
  return static_cast<double>(whole) +
         static_cast<double>(ticks % ticks_per_second) / static_cast<double>(ticks_per_second);
}

}  // namespace shardboost::cli
