#pragma once

#include <optional>
#include <string>

namespace shardboost {

/// Empty if the variable is not set.
std::string environment_text(const char* name);

/// Throws InputError if the variable is set to anything but a positive whole number.
std::optional<int> environment_count(const char* name);

}  // namespace shardboost
