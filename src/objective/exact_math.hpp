#pragma once

#include <cmath>
#include <cstdint>
#include <type_traits>

#include "data/float_bits.hpp"

/// Functions made of IEEE additions, multiplications and divisions alone, which give the same bits
/// on every device; the libraries' versions do not. None has a branch, so loops over them
/// vectorise.
namespace shardboost::exact {

inline constexpr double ln2 = 0.6931471805599453;

template <class T>
SB_HOST_DEVICE constexpr T max(T a, T b) {
  return a < b ? b : a;
}

template <class T>
SB_HOST_DEVICE constexpr T min(T a, T b) {
  return b < a ? b : a;
}

template <class T>
SB_HOST_DEVICE constexpr T clamp(T value, T low, T high) {
  return min(max(value, low), high);
}

SB_HOST_DEVICE inline float abs(float x) {
  return bits_as<float>(bits_as<std::uint32_t>(x) & 0x7fffffffU);
}

/// IEEE asks for the nearest number here too.
SB_HOST_DEVICE inline float sqrt(float x) { return ::sqrtf(x); }

/// The sum of x^k * First! / (First + k)! over the first terms of the exponential series.
template <int First, int Last, class Real>
SB_HOST_DEVICE constexpr Real exp_series(Real x) {
  if constexpr (First == Last) {
    return 1;
  } else {
    return 1 + x * (Real{1} / (First + 1)) * exp_series<First + 1, Last>(x);
  }
}

/// Within 2 ulp. Arguments are clamped so that results, and their squares, are normal numbers.
template <class Real>
SB_HOST_DEVICE inline Real exp(Real x) {
  constexpr bool single = std::is_same_v<Real, float>;
  using Bits = std::conditional_t<single, std::uint32_t, std::uint64_t>;
  constexpr int mantissa_bits = single ? 23 : 52;
  constexpr Real limit = single ? 43 : 350;
  constexpr auto ln2_high = static_cast<Real>(single ? 0x1.62e4p-1 : 0x1.62e42feep-1);
  constexpr auto ln2_low = static_cast<Real>(single ? 0x1.7f7d1cp-20 : 0x1.a39ef35793c76p-33);
  // Adding this rounds to a whole number, and leaves that number in the lowest bits.
  constexpr auto shifter = static_cast<Real>(Bits{3} << (mantissa_bits - 1));

  x = clamp(x, -limit, limit);
  const Real shifted = x * static_cast<Real>(1.4426950408889634) + shifter;
  const Real twos = shifted - shifter;
  const Real rest = (x - twos * ln2_high) - twos * ln2_low;
  const Real power = exp_series<0, single ? 7 : 13>(rest);
  return bits_as<Real>(bits_as<Bits>(power) + (bits_as<Bits>(shifted) << mantissa_bits));
}

/// log((1 + s) / (1 - s)), for |s| up to 1/3.
SB_HOST_DEVICE inline float log_ratio(float s) {
  const float t = s * s;
  const float tail = 1.F / 7 + t * (1.F / 9 + t * (1.F / 11 + t * (1.F / 13)));
  return 2 * s * (1 + t * (1.F / 3 + t * (1.F / 5 + t * tail)));
}

/// log(1 + x), for x from -1/2 to 1.
SB_HOST_DEVICE inline float log1p(float x) { return log_ratio(x / (2 + x)); }

/// For positive normal numbers.
SB_HOST_DEVICE inline double log(double x) {
  constexpr std::uint64_t root_half = 0x3fe6a09e667f3bcd;
  const auto bits = bits_as<std::uint64_t>(x);
  const std::int64_t twos = static_cast<std::int64_t>(bits - root_half) >> 52;
  const auto near_one = bits_as<double>(bits - (static_cast<std::uint64_t>(twos) << 52));
  const double s = (near_one - 1) / (near_one + 1);
  double series = 0;
  for (int power = 21; power > 0; power -= 2) series = 1.0 / power + s * s * series;
  return static_cast<double>(twos) * ln2 + 2 * s * series;
}

SB_HOST_DEVICE inline float log(float x) {
  constexpr std::uint32_t root_half = 0x3f3504f3;
  const auto bits = bits_as<std::uint32_t>(x);
  const std::int32_t twos = static_cast<std::int32_t>(bits - root_half) >> 23;
  const auto near_one = bits_as<float>(bits - (static_cast<std::uint32_t>(twos) << 23));
  return static_cast<float>(twos) * 0.6931471805599453F +
         log_ratio((near_one - 1) / (near_one + 1));
}

/// log(numerator / denominator), keeping its digits where they are close. `excess` is the first
/// less the second.
SB_HOST_DEVICE inline float log_quotient(float numerator, float denominator, float excess) {
  const float s = excess / (numerator + denominator);
  return abs(s) < 1.F / 3 ? log_ratio(s) : log(numerator) - log(denominator);
}

}  // namespace shardboost::exact
