#pragma once

#include <cstdint>
#include <optional>
#include <string_view>

namespace shardboost {

/// What comes first in a date such as `01/02/2024`.
enum class DateOrder : std::uint8_t { unknown, day_first, month_first };

/// Seconds since 1970, in UTC unless a zone is given, for a date with a year of four digits and
/// perhaps a time: `2024-01-31T18:30Z`, `2024/1/31`, `31 Jan 2024`, `January 31, 2024`,
/// `31.01.2024`. Those like `31/01/2024` and `31-01-2024` need an `order`.
std::optional<double> parse_date(std::string_view text, DateOrder order = DateOrder::unknown);

/// Seconds since midnight, for `18:30`, `18:30:05.25` or `6:30 PM`.
std::optional<double> parse_time(std::string_view text);

/// Whether the text starts as some date does, be it one that `parse_date` does not read.
bool resembles_date(std::string_view text);

}  // namespace shardboost
