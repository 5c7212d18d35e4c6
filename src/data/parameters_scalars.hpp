#pragma once

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <charconv>
#include <cmath>
#include <limits>

#include "data/text.hpp"
#include "shardboost/parameters.hpp"

/// The kinds of parameter with one value. Each parses, checks, prints and describes its own.
namespace shardboost {

inline constexpr double unbounded = std::numeric_limits<double>::max();
inline constexpr double largest_int = std::numeric_limits<int>::max();

struct Whole {
  using Value = int;
  static constexpr auto type = ParameterInfo::Type::integer;
  double low = 1;
  double high = largest_int;

  /// Search tools often hand whole numbers over as `6.0`.
  static std::optional<int> parse(std::string_view text) {
    const auto value = parse_number<double>(text);
    if (!value || *value != std::trunc(*value) || std::abs(*value) > largest_int) return {};
    return static_cast<int>(*value);
  }
  [[nodiscard]] bool allows(int value) const { return value >= low && value <= high; }
  static std::string text(int value) { return std::to_string(value); }
  [[nodiscard]] std::string words() const {
    return fmt::format("a whole number from {} to {}", number_text(low), number_text(high));
  }
};

struct Seed {
  using Value = std::uint64_t;
  static constexpr auto type = ParameterInfo::Type::integer;

  static std::optional<Value> parse(std::string_view text) {
    Value value = 0;
    const char* const first = text.data();
    const auto [end, error] = std::from_chars(first, first + text.size(), value);
    if (error != std::errc{} || end != first + text.size()) return {};
    return value;
  }
  static bool allows(Value /*value*/) { return true; }
  static std::string text(Value value) { return std::to_string(value); }
  static std::string words() {
    return fmt::format("a whole number from 0 to {}", std::numeric_limits<Value>::max());
  }
};

struct Real {
  using Value = double;
  static constexpr auto type = ParameterInfo::Type::real;
  bool zero_allowed = false;
  double high = unbounded;

  static std::optional<double> parse(std::string_view text) { return parse_number<double>(text); }
  [[nodiscard]] bool allows(double value) const {
    return (zero_allowed ? value >= 0 : value > 0) && value <= high;
  }
  static std::string text(double value) { return number_text(value); }
  [[nodiscard]] std::string words() const {
    const std::string_view low = zero_allowed ? "of 0 or more" : "above 0";
    return high == unbounded ? fmt::format("a finite number {}", low)
                             : fmt::format("a number {} and at most {}", low, number_text(high));
  }
};

struct TweediePower {
  using Value = double;
  static constexpr auto type = ParameterInfo::Type::real;

  static std::optional<double> parse(std::string_view text) { return parse_number<double>(text); }
  static std::string text(double value) { return number_text(value); }
  static bool allows(double value) { return value > 1 && value < 2; }
  static std::string_view words() { return "a number above 1 and below 2"; }
};

struct Truth {
  using Value = bool;
  static constexpr auto type = ParameterInfo::Type::json;

  static std::optional<bool> parse(std::string_view text) {
    if (text == "true" || text == "True" || text == "1") return true;
    if (text == "false" || text == "False" || text == "0") return false;
    return {};
  }
  static bool allows(bool /*value*/) { return true; }
  static std::string_view text(bool value) { return value ? "true" : "false"; }
  static std::string_view words() { return "true or false"; }
};

template <class Enum, const auto& names>
struct Choice {
  using Value = Enum;
  static constexpr auto type = ParameterInfo::Type::choice;

  static std::optional<Enum> parse(std::string_view text) {
    const auto found = std::ranges::find(names, text);
    if (found == names.end()) return {};
    return static_cast<Enum>(found - names.begin());
  }
  static bool allows(Enum value) { return static_cast<std::size_t>(value) < names.size(); }
  static std::string text(Enum value) {
    const auto position = static_cast<std::size_t>(value);
    return allows(value) ? std::string(names[position]) : std::to_string(position);
  }
  static std::string words() { return fmt::format("one of {}", fmt::join(names, ", ")); }
};

}  // namespace shardboost
