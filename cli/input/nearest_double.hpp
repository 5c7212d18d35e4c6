#pragma once

#include <cstdlib>
#include <optional>
#include <string>
#include <string_view>

#include "data/text.hpp"

namespace shardboost::cli {

/// Of the number that the whole text spells. Past the range of a double, that is zero or infinity.
inline std::optional<double> nearest_double(std::string_view text) {
  double value = 0;
  const std::errc error = read_number(text, value);
  if (error == std::errc::invalid_argument) return {};
  return error == std::errc{} ? value : std::strtod(std::string(text).c_str(), nullptr);
}

}  // namespace shardboost::cli
