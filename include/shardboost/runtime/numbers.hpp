#pragma once

#include <cstddef>
#include <cstdint>
#include <iterator>
#include <type_traits>

#include "shardboost/runtime/span.hpp"

namespace shardboost {

enum class NumberType : std::uint8_t { int32, uint32, float32, int64, uint64, float64 };

/// What a communicator can reduce: integers and floats of 32 or 64 bits.
template <class T>
concept Number =
    std::is_arithmetic_v<T> && !std::is_const_v<T> && (sizeof(T) == 4 || sizeof(T) == 8);

namespace detail {

/// The type, const or not, of the elements of a span or a contiguous container.
template <class Elements>
using ElementOf = std::remove_pointer_t<decltype(std::data(std::declval<Elements&>()))>;

template <Number T>
constexpr NumberType number_type() {
  constexpr bool wide = sizeof(T) == 8;
  if (std::is_floating_point_v<T>) return wide ? NumberType::float64 : NumberType::float32;
  if (std::is_signed_v<T>) return wide ? NumberType::int64 : NumberType::int32;
  return wide ? NumberType::uint64 : NumberType::uint32;
}

template <class Elements>
Span<std::byte> writable_bytes(Elements& elements) {
  static_assert(std::is_trivially_copyable_v<ElementOf<Elements>>);
  return {reinterpret_cast<std::byte*>(std::data(elements)),
          static_cast<Index>(std::size(elements) * sizeof(ElementOf<Elements>))};
}

}  // namespace detail

/// A view of numbers that remembers their type. Spans and contiguous containers convert to it.
struct Numbers {
  Numbers(Span<std::byte> bytes, NumberType type) : bytes(bytes), type(type) {}

  template <class Elements>
    requires Number<detail::ElementOf<Elements>>
  Numbers(
      Elements&& elements)  // NOLINT(bugprone-forwarding-reference-overload): it is constrained.
      : Numbers(detail::writable_bytes(elements),
                detail::number_type<detail::ElementOf<Elements>>()) {}

  [[nodiscard]] Index width() const { return type < NumberType::int64 ? 4 : 8; }
  [[nodiscard]] Index size() const { return bytes.size() / width(); }

  Span<std::byte> bytes;
  NumberType type;
};

}  // namespace shardboost
