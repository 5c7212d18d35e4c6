#pragma once

#include <cstdint>
#include <type_traits>

#include "shardboost/runtime/numbers.hpp"
#include "shardboost/runtime/totals.hpp"

namespace shardboost::detail {

/// One step of a reduction.
template <Number T, ReduceOp Op>
struct Combine {
  using Value = T;

  SB_HOST_DEVICE T operator()(T a, T b) const {
    if constexpr (Op == ReduceOp::max) {
      return a < b ? b : a;
    } else if constexpr (Op == ReduceOp::min) {
      return b < a ? b : a;
    } else if constexpr (std::is_integral_v<T>) {
      using Wrapping = std::make_unsigned_t<T>;
      return static_cast<T>(static_cast<Wrapping>(a) + static_cast<Wrapping>(b));
    } else {
      return a + b;
    }
  }
};

template <Number T, class Body>
void with_combine(ReduceOp op, const Body& body) {
  switch (op) {
    case ReduceOp::sum:
      return body(Combine<T, ReduceOp::sum>());
    case ReduceOp::max:
      return body(Combine<T, ReduceOp::max>());
    case ReduceOp::min:
      return body(Combine<T, ReduceOp::min>());
  }
}

/// Calls `body` with the Combine for a type and an operation.
template <class Body>
void with_combine(NumberType type, ReduceOp op, const Body& body) {
  switch (type) {
    case NumberType::int32:
      return with_combine<std::int32_t>(op, body);
    case NumberType::uint32:
      return with_combine<std::uint32_t>(op, body);
    case NumberType::float32:
      return with_combine<float>(op, body);
    case NumberType::int64:
      return with_combine<std::int64_t>(op, body);
    case NumberType::uint64:
      return with_combine<std::uint64_t>(op, body);
    case NumberType::float64:
      return with_combine<double>(op, body);
  }
}

}  // namespace shardboost::detail
