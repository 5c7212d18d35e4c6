#include "flags.hpp"

#include <fmt/core.h>

#include <array>
#include <cmath>

#include "data/text.hpp"
#include "shardboost/runtime/error.hpp"

namespace shardboost::cli {
namespace {

std::string not_empty(const std::string& flag, const std::string& text) {
  if (text.empty()) throw InputError(flag + ": must not be empty");
  return text;
}

template <class Target>
auto text_setter(const std::string& flag, Target& target) {
  return [flag, &target](const std::string& text) { target = not_empty(flag, text); };
}

template <class Target>
auto count_setter(const std::string& flag, int least, Target& target) {
  return [flag, least, &target](const std::string& text) {
    int value = 0;
    if (read_number(text, value) != std::errc{} || value < least) {
      throw InputError(
          fmt::format("{}: must be a whole number, {} or more, not {}", flag, least, quote(text)));
    }
    target = value;
  };
}

template <class Target>
auto span_setter(const std::string& flag, Target& target) {
  return [flag, &target](const std::string& text) {
    constexpr std::string_view units = "smhdw";
    constexpr std::array<double, 5> unit_seconds{1, 60, 3600, 86'400, 604'800};
    const std::size_t unit = units.find(not_empty(flag, text).back());
    const bool has_unit = unit != std::string_view::npos;
    const auto number = parse_number<double>(text.substr(0, text.size() - (has_unit ? 1 : 0)));
    if (!number || !std::isfinite(*number) || *number < 0) {
      throw InputError(fmt::format(
          "{}: must be a number, 0 or more, with no unit or one of s, m, h, d and w, not {}", flag,
          quote(text)));
    }
    target = *number * (has_unit ? unit_seconds[unit] : 1);
  };
}

}  // namespace

Flag& Flags::add(std::string names, std::string value_name, std::string help,
                 std::function<void(const std::string&)> set) {
  flags_.push_back(
      {std::move(names), std::move(value_name), std::move(help), std::move(set), group_});
  return flags_.back();
}

Flag& Flags::add_switch(std::string names, std::string help, bool& target) {
  return add(std::move(names), "", std::move(help), [&](const std::string&) { target = true; });
}

Flag& Flags::add_text(std::string names, std::string value_name, std::string help,
                      std::string& target) {
  const auto set = text_setter(names, target);
  return add(std::move(names), std::move(value_name), std::move(help), set);
}

Flag& Flags::add_text(std::string names, std::string value_name, std::string help,
                      std::optional<std::string>& target) {
  const auto set = text_setter(names, target);
  return add(std::move(names), std::move(value_name), std::move(help), set);
}

Flag& Flags::add_text(std::string names, std::string value_name, std::string help,
                      std::vector<std::string>& target) {
  const auto append = [names, &target](const std::string& text) {
    target.push_back(not_empty(names, text));
  };
  Flag& flag = add(std::move(names), std::move(value_name), std::move(help), append);
  flag.repeats = true;
  return flag;
}

Flag& Flags::add_count(std::string names, std::string help, int least, int& target) {
  const auto set = count_setter(names, least, target);
  return add(std::move(names), "N", std::move(help), set);
}

Flag& Flags::add_count(std::string names, std::string help, int least, std::optional<int>& target) {
  const auto set = count_setter(names, least, target);
  return add(std::move(names), "N", std::move(help), set);
}

Flag& Flags::add_span(std::string names, std::string help, double& target) {
  const auto set = span_setter(names, target);
  return add(std::move(names), "X", std::move(help), set);
}

Flag& Flags::add_span(std::string names, std::string help, std::optional<double>& target) {
  const auto set = span_setter(names, target);
  return add(std::move(names), "X", std::move(help), set);
}

}  // namespace shardboost::cli
