#pragma once

#include <cstdint>

#include "shardboost/runtime/config.hpp"

/// Every draw is a pure function of the seed, a purpose and global numbers such as round and row,
/// so that no draw depends on the device, the shard or the order of work.
namespace shardboost::random {

enum class Purpose : std::uint8_t { folds, cuts, rows, rounding, features, search };

/// The finaliser of SplitMix64.
SB_HOST_DEVICE constexpr std::uint64_t mix(std::uint64_t x) {
  x = (x ^ (x >> 30)) * 0xbf58476d1ce4e5b9ULL;
  x = (x ^ (x >> 27)) * 0x94d049bb133111ebULL;
  return x ^ (x >> 31);
}

/// A key that is independent of `key` and of those derived with other numbers.
SB_HOST_DEVICE constexpr std::uint64_t derive(std::uint64_t key, std::uint64_t number) {
  return mix(key + (number + 1) * 0x9e3779b97f4a7c15ULL);
}

SB_HOST_DEVICE constexpr std::uint64_t key_for(std::uint64_t seed, Purpose purpose) {
  return derive(mix(seed), static_cast<std::uint64_t>(purpose));
}

/// 32 random bits, in 32-bit arithmetic so that loops over rows vectorise.
SB_HOST_DEVICE constexpr std::uint32_t bits(std::uint64_t key, std::uint32_t number) {
  std::uint32_t x = number * 0x9e3779b1U + static_cast<std::uint32_t>(key);
  x = (x ^ (x >> 16)) * 0x7feb352dU + static_cast<std::uint32_t>(key >> 32);
  x = (x ^ (x >> 15)) * 0x846ca68bU;
  return x ^ (x >> 16);
}

/// Where a random permutation of [0, count) puts `number`: a Feistel network over the next power
/// of four, applied until the result is in range.
SB_HOST_DEVICE constexpr std::uint32_t permute(std::uint64_t key, std::uint32_t number,
                                               std::uint32_t count) {
  int half = 2;
  while ((std::uint64_t{1} << (2 * half)) < count) ++half;
  const std::uint32_t mask = (1U << half) - 1;
  do {
    for (std::uint32_t step = 0; step < 6; ++step) {
      const std::uint32_t low = number & mask;
      number = (low << half) | (((number >> half) ^ bits(key, low * 8 + step)) & mask);
    }
  } while (number >= count);
  return number;
}

}  // namespace shardboost::random
