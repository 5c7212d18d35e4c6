#pragma once

#include <span>
#include <string_view>

namespace shardboost::test {

/// A parser, and a check of what it accepts. Its seeds are in `seeds/NAME`.
struct FuzzTarget {
  std::string_view name;
  /// Throws InputError for bytes that the parser refuses. Any other exception is a fault.
  void (*run)(std::string_view bytes);
};

std::span<const FuzzTarget> fuzz_targets();

}  // namespace shardboost::test
