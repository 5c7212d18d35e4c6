#include "runtime/environment.hpp"

#include <fmt/format.h>

#include <charconv>
#include <cstdlib>

#include "shardboost/runtime/error.hpp"

namespace shardboost {

std::string environment_text(const char* name) {
  const char* text = std::getenv(name);
  return text != nullptr ? text : "";
}

std::optional<int> environment_count(const char* name) {
  const std::string text = environment_text(name);
  if (text.empty()) return std::nullopt;
  int count = 0;
  const char* end = text.data() + text.size();
  const auto [stop, error] = std::from_chars(text.data(), end, count);
  if (error != std::errc{} || stop != end || count < 1) {
    throw InputError(fmt::format("{} is \"{}\"; set it to a positive whole number", name, text));
  }
  return count;
}

}  // namespace shardboost
