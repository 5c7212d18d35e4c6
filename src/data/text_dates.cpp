#include "data/text_dates.hpp"

#include <array>
#include <chrono>

#include "data/text.hpp"
#include "data/text_scanner.hpp"

namespace shardboost {
namespace {

constexpr std::int64_t nanoseconds_in_a_second = 1'000'000'000;

/// Of at most nine digits.
int value_of_digits(std::string_view digits) {
  int value = 0;
  for (const char digit : digits) value = 10 * value + (digit - '0');
  return value;
}

/// From 1; 0 unless the letters are an English month's name, or three or more of its first.
int month_named(std::string_view letters) {
  constexpr std::array<std::string_view, 12> months = {
      "january", "february", "march",     "april",   "may",      "june",
      "july",    "august",   "september", "october", "november", "december"};
  if (letters.size() < 3) return 0;
  const std::string lower = lower_case(letters);
  const auto* month = std::ranges::find_if(months, [&](auto m) { return m.starts_with(lower); });
  return month == months.end() ? 0 : static_cast<int>(month - months.begin()) + 1;
}

/// Passes over the `Monday, ` or `Mon ` of a long date.
void skip_weekday(TextScanner& scanner) {
  constexpr std::array<std::string_view, 7> days = {"monday", "tuesday",  "wednesday", "thursday",
                                                    "friday", "saturday", "sunday"};
  TextScanner ahead = scanner;
  const std::string lower = lower_case(ahead.letters());
  const auto is_named = [&](std::string_view day) { return day.starts_with(lower); };
  if (lower.size() >= 3 && std::ranges::any_of(days, is_named) && ahead.took({", ", " "}))
    scanner = ahead;
}

/// A day, a month and a year, in the order of the text.
struct DateParts {
  struct Part {
    int value = 0;
    /// 0 for a month's name.
    std::size_t digits = 0;
  };

  [[nodiscard]] std::ptrdiff_t count(std::size_t digits) const {
    return std::ranges::count(parts, digits, &Part::digits);
  }

  std::array<Part, 3> parts;
  char separator = 0;
};

std::optional<DateParts> scan_date_parts(TextScanner& scanner) {
  skip_weekday(scanner);
  DateParts date;
  for (DateParts::Part& part : date.parts) {
    if (&part != date.parts.data()) {
      const std::string_view separator = scanner.take({"/", ", ", ". ", ".", "-", " "});
      if (separator.empty()) return {};
      date.separator = separator[0];
    }
    const std::string_view digits = scanner.digits();
    if (digits.size() == 3 || digits.size() > 4) return {};
    part = {digits.empty() ? month_named(scanner.letters()) : value_of_digits(digits),
            digits.size()};
    if (part.digits == 0 && part.value == 0) return {};
  }
  if (date.count(4) > 1 || date.count(0) > 1) return {};
  return date;
}

std::optional<std::chrono::sys_days> day_of(const DateParts& date, DateOrder order) {
  auto [day, month, year] = date.parts;
  if (day.digits == 4) {
    std::swap(day, year);
  } else if (date.count(0) == 1) {
    if (day.digits == 0) std::swap(day, month);
  } else if (order == DateOrder::month_first) {
    std::swap(day, month);
  } else if (order == DateOrder::unknown && date.separator != '.') {
    return {};
  }
  if (year.digits != 4 || day.digits == 0) return {};
  // Versions and phone numbers look like these.
  if (date.count(0) == 0 && (date.separator == ' ' || date.separator == ',')) return {};
  const std::chrono::year_month_day civil(
      std::chrono::year(year.value), std::chrono::month(month.value), std::chrono::day(day.value));
  return civil.ok() ? std::optional<std::chrono::sys_days>(civil) : std::nullopt;
}

struct ClockReading {
  std::int64_t seconds = 0;
  std::int64_t nanoseconds = 0;
};

/// Minutes or seconds.
std::optional<int> sixtieths(std::string_view digits) {
  const int value = digits.size() == 2 ? value_of_digits(digits) : 60;
  return value < 60 ? std::optional(value) : std::nullopt;
}

/// Seconds east of UTC, from all that is left: nothing, `Z`, `UTC`, `+01`, `+0100` or `+01:00`.
std::optional<int> scan_zone(TextScanner& scanner) {
  if (scanner.done()) return 0;
  scanner.take({" "});
  if (scanner.took({"Z", "UTC"})) return scanner.done() ? std::optional(0) : std::nullopt;
  const std::string_view sign = scanner.take({"+", "-"});
  const std::string_view digits = scanner.digits();
  if (sign.empty() || digits.size() < 2) return {};
  const bool colon = digits.size() == 2 && scanner.took({":"});
  const std::string_view rest = colon ? scanner.digits() : digits.substr(2);
  const auto minutes = rest.empty() && !colon ? 0 : sixtieths(rest);
  const int hours = value_of_digits(digits.substr(0, 2));
  if (!minutes || hours > 23 || !scanner.done()) return {};
  return (sign == "-" ? -60 : 60) * (60 * hours + *minutes);
}

/// Takes all that is left.
std::optional<ClockReading> scan_clock(TextScanner& scanner) {
  const std::string_view hour_digits = scanner.digits();
  if (hour_digits.empty() || hour_digits.size() > 2) return {};
  int hour = value_of_digits(hour_digits);
  const auto minute = scanner.took({":"}) ? sixtieths(scanner.digits()) : 0;
  const bool has_second = scanner.took({":"});
  const auto second = has_second ? sixtieths(scanner.digits()) : 0;
  std::string fraction(has_second && scanner.took({".", ","}) ? scanner.digits() : "");
  fraction.resize(9, '0');

  // Newer spreadsheets put a narrow space before these.
  const bool morning = scanner.took({" AM", " am", "AM", "am", "\u202fAM"});
  const bool afternoon = !morning && scanner.took({" PM", " pm", "PM", "pm", "\u202fPM"});
  if (hour > (morning || afternoon ? 12 : 23)) return {};
  if (morning || afternoon) hour = hour % 12 + (afternoon ? 12 : 0);
  const auto zone = scan_zone(scanner);
  if (!minute || !second || !zone) return {};
  return ClockReading{3600 * hour + 60 * *minute + *second - *zone, value_of_digits(fraction)};
}

/// Whole seconds round towards zero, as they do in a count of ticks, so that a file of text and
/// one of timestamps agree to the last bit.
double seconds_of(ClockReading reading) {
  if (reading.seconds < 0 && reading.nanoseconds > 0) {
    reading = {reading.seconds + 1, reading.nanoseconds - nanoseconds_in_a_second};
  }
  return static_cast<double>(reading.seconds) +
         static_cast<double>(reading.nanoseconds) / nanoseconds_in_a_second;
}

}  // namespace

std::optional<double> parse_date(std::string_view text, DateOrder order) {
  TextScanner scanner(text);
  const auto parts = scan_date_parts(scanner);
  const auto day = parts ? day_of(*parts, order) : std::nullopt;
  if (!day) return {};
  auto clock = scanner.took({"T", ", ", " "}) ? scan_clock(scanner) : ClockReading{};
  if (!clock || !scanner.done()) return {};
  clock->seconds += std::chrono::sys_seconds(*day).time_since_epoch().count();
  return seconds_of(*clock);
}

std::optional<double> parse_time(std::string_view text) {
  // `08:00-09:00` is a span of hours far more often than a time in a zone.
  if (text.find(':') > 2 || text.find('-') != std::string_view::npos) return {};
  TextScanner scanner(text);
  const auto clock = scan_clock(scanner);
  return clock ? std::optional(seconds_of(*clock)) : std::nullopt;
}

bool resembles_date(std::string_view text) {
  TextScanner scanner(text);
  const auto date = scan_date_parts(scanner);
  if (!date) return false;
  // `31.01.24` or `01-31-24`; versions seldom have two digits in each part.
  const bool short_year =
      date->separator == '/' ||
      (date->count(2) == 3 && (date->separator == '.' || date->separator == '-') &&
       std::min(date->parts[0].value, date->parts[1].value) <= 12);
  return (date->count(4) + date->count(0) > 0 || short_year) &&
         (scanner.done() || scanner.took({" ", "T", ", "}));
}

}  // namespace shardboost
