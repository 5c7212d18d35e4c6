#pragma once

#include <charconv>
#include <optional>
#include <string>
#include <string_view>
#include <system_error>
#include <vector>

/// Text as users give it and as messages show it. Nothing here depends on the locale.
namespace shardboost {

bool is_utf8(std::string_view text);

/// Without the spaces and tabs round it.
inline std::string_view trimmed(std::string_view text) {
  const auto is_space = [](char c) { return c == ' ' || c == '\t'; };
  while (!text.empty() && is_space(text.front())) text.remove_prefix(1);
  while (!text.empty() && is_space(text.back())) text.remove_suffix(1);
  return text;
}

/// Changes ASCII letters only.
std::string lower_case(std::string_view text);

/// With control characters, and bytes that are not UTF-8, written as `\xNN`.
std::string printable(std::string_view text);

/// For a message: printable, in double quotes, and cut if long.
std::string quote(std::string_view text);
/// The first few, quoted and separated by commas.
std::string quote_some(const std::vector<std::string>& texts);

/// As `std::from_chars`, but of the whole trimmed text, which may start with a plus sign.
template <class T>
std::errc read_number(std::string_view text, T& value) {
  text = trimmed(text);
  if (text.starts_with('+') && !text.starts_with("+-")) text.remove_prefix(1);
  const char* const first = text.data();
  const auto [end, error] = std::from_chars(first, first + text.size(), value);
  return end == first + text.size() ? error : std::errc::invalid_argument;
}

/// The float or double that the whole text spells, if it does; `inf` and `nan` count.
template <class T>
std::optional<T> parse_number(std::string_view text) {
  T value = 0;
  return read_number(text, value) == std::errc{} ? std::optional(value) : std::nullopt;
}

/// The shortest text that reads back as the same float or double, with whole numbers in full and
/// no sign on zero.
template <class T>
std::string number_text(T value);

}  // namespace shardboost
