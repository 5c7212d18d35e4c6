#include "data/category_index.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "data/text.hpp"

namespace shardboost {
namespace {

bool all_digits(std::string_view text) {
  return std::ranges::all_of(text, [](char c) { return c >= '0' && c <= '9'; });
}

/// Removes a leading sign, and says whether it was a minus.
bool take_sign(std::string_view& text) {
  const bool negative = text.starts_with('-');
  if (negative || text.starts_with('+')) text.remove_prefix(1);
  return negative;
}

}  // namespace

std::string_view category_key(std::string_view text) {
  const std::size_t point = text.find_last_not_of('0');
  if (point == std::string_view::npos || text[point] != '.' || point + 1 == text.size()) {
    return text;
  }
  std::string_view digits = text.substr(0, point);
  take_sign(digits);
  return !digits.empty() && all_digits(digits) ? text.substr(0, point) : text;
}

std::optional<std::string> decimal_key(std::string_view text) {
  text = trimmed(text);
  const bool negative = take_sign(text);

  Index exponent = 0;
  if (const std::size_t mark = text.find_first_of("eE"); mark != std::string_view::npos) {
    std::string_view power = text.substr(mark + 1);
    const bool inverse = take_sign(power);
    if (power.empty() || power.size() > 3 || !all_digits(power)) return std::nullopt;
    exponent = Index{inverse ? -1 : 1} * std::stoi(std::string(power));
    text = text.substr(0, mark);
  }

  std::string digits(text);
  if (const std::size_t point = digits.find('.'); point != std::string::npos) {
    digits.erase(point, 1);
    exponent -= static_cast<Index>(digits.size() - point);
  }
  if (digits.empty() || !all_digits(digits)) return std::nullopt;

  const std::size_t first = digits.find_first_not_of('0');
  if (first == std::string::npos) return "0";
  const std::size_t end = digits.find_last_not_of('0') + 1;
  exponent += static_cast<Index>(digits.size() - end);
  return fmt::format("{}{}e{}", negative ? "-" : "", digits.substr(first, end - first), exponent);
}

std::string_view boolean_as_number(std::string_view text) {
  const auto spells = [text](std::string_view word) {
    return std::ranges::equal(text, word, {}, [](char c) { return c | 0x20; });  // Lower case.
  };
  if (spells("true")) return "1";
  return spells("false") ? "0" : text;
}

std::vector<CategoryCount> merge_categories(const std::vector<CategoryCount>& counts) {
  std::vector<CategoryCount> merged;
  std::unordered_map<std::string_view, std::size_t> positions(counts.size());
  for (const CategoryCount& count : counts) {
    const auto [place, is_new] = positions.try_emplace(category_key(count.name), merged.size());
    if (is_new) merged.push_back({.name = count.name});
    CategoryCount& total = merged[place->second];
    total.name = std::min(total.name, count.name);
    total.rows += count.rows;
  }
  return merged;
}

CategoryIndex::CategoryIndex(const std::vector<std::string>& categories) {
  std::uint16_t code = 0;
  for (const std::string& category : categories) {
    by_key_.try_emplace(category_key(category), ++code);
    if (const auto number = decimal_key(boolean_as_number(category))) {
      const auto [place, is_new] = by_number_.try_emplace(*number, code);
      if (!is_new) place->second = 0;
    }
  }
}

std::uint16_t CategoryIndex::find(std::string_view text) const {
  if (text.empty()) return 0;
  if (const auto same = by_key_.find(category_key(text)); same != by_key_.end()) {
    return same->second;
  }
  if (by_number_.empty()) return 0;
  const auto number = decimal_key(boolean_as_number(text));
  const auto equal = number ? by_number_.find(*number) : by_number_.end();
  return equal == by_number_.end() ? 0 : equal->second;
}

}  // namespace shardboost
