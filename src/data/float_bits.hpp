#pragma once

#include <cstdint>

#include "shardboost/runtime/bits_as.hpp"

namespace shardboost {

/// An unsigned key that sorts as the number does. Both zeros get one key, and zero bits at the low
/// end stay zero.
template <class Key, class Real>
SB_HOST_DEVICE inline Key sort_key(Real value) {
  constexpr Key sign = Key{1} << (8 * sizeof(Key) - 1);
  const auto bits = bits_as<Key>(value);
  return (bits & sign) != 0 ? Key{0} - bits : bits | sign;
}

template <class Real = double, class Key>
SB_HOST_DEVICE inline Real from_sort_key(Key key) {
  constexpr Key sign = Key{1} << (8 * sizeof(Key) - 1);
  return bits_as<Real>((key & sign) != 0 ? key & ~sign : Key{0} - key);
}

/// For exponents from -126 to 127.
SB_HOST_DEVICE inline float power_of_two(int exponent) {
  return bits_as<float>(static_cast<std::uint32_t>(exponent + 127) << 23);
}

/// floor(log2(value)) of a positive number; -1023 for zero.
SB_HOST_DEVICE inline int binary_exponent(double value) {
  return static_cast<int>(bits_as<std::uint64_t>(value) >> 52 & 0x7ff) - 1023;
}

}  // namespace shardboost
