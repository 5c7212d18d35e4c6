#pragma once

#include <cstdint>

#include "shardboost/runtime/config.hpp"

namespace shardboost {

/// Sums wrap round, so they also serve signed integers and fields packed into one word.
enum class ReduceOp : std::uint8_t { sum, max, min };

/// Unsigned integers that are reduced together. Integers, because their result has no order.
/// A narrow `Word` vectorises better; it must hold whatever one thread gathers.
template <ReduceOp Op, int Count, class Word = std::uint64_t>
struct Totals {
  static_assert(Op != ReduceOp::min, "words start at 0; take the largest complement instead");
  static constexpr ReduceOp op = Op;
  static constexpr int count = Count;

  Word words[Count] = {};

  template <class T>
  SB_HOST_DEVICE static constexpr T combine(T a, T b) {
    if constexpr (Op == ReduceOp::sum) {
      return a + b;
    } else {
      return a < b ? b : a;
    }
  }

  SB_HOST_DEVICE constexpr void add(int word, Word value) {
    words[word] = combine(words[word], value);
  }
};

}  // namespace shardboost
