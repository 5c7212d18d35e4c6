#pragma once

#include <fmt/core.h>

#include <cstdint>
#include <string>
#include <string_view>

#include "data/random.hpp"

namespace shardboost {

/// Sixteen hexadecimal digits, the same in every build. It guards against mishaps, not forgery.
inline std::string hash_text(std::string_view text) {
  std::uint64_t hash = text.size();
  for (std::size_t first = 0; first < text.size(); first += sizeof hash) {
    std::uint64_t word = 0;
    text.copy(reinterpret_cast<char*>(&word), sizeof word, first);
    hash = random::derive(hash, word);
  }
  return fmt::format("{:016x}", hash);
}

}  // namespace shardboost
