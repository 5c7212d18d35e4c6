#include "data/strip.hpp"

#include <algorithm>
#include <cstring>

#include "data/avx512_lanes.hpp"

namespace shardboost {
namespace {

#ifdef __x86_64__

/// Turns squares of values in registers. Riffling the two halves of the rows moves one bit from a
/// value's row to its lane, and one back.
template <class Real>
SB_TARGET_AVX512 __attribute__((flatten)) void read_with_avx512(const std::byte* first,
                                                                std::ptrdiff_t stride, Index width,
                                                                Index rows, Real* out) {
  using Lanes = avx512::Lanes<Real>;
  constexpr int side = Lanes::count;
  const __m512i front = Lanes::in_turn();
  const __m512i back = Lanes::add(static_cast<typename Lanes::Mask>(~0U), front, side / 2);
  for (Index column = 0; column < width; column += side) {
    const auto used =
        static_cast<typename Lanes::Mask>((1U << std::min<Index>(side, width - column)) - 1);
    for (Index row = 0; row < rows; row += side) {
      typename Lanes::Values square[side];
      const std::byte* from = first + row * stride + column * sizeof(Real);
#pragma GCC unroll 16
      for (int k = 0; k < side; ++k) square[k] = Lanes::load(used, from + k * stride);
#pragma GCC unroll 4
      for (int moved = 1; moved < side; moved *= 2) {
        typename Lanes::Values next[side];
#pragma GCC unroll 8
        for (int k = 0; k < side; k += 2) {
          next[k] = Lanes::pick(square[k / 2], square[(k + side) / 2], front);
          next[k + 1] = Lanes::pick(square[k / 2], square[(k + side) / 2], back);
        }
#pragma GCC unroll 16
        for (int k = 0; k < side; ++k) square[k] = next[k];
      }
#pragma GCC unroll 16
      for (int k = 0; k < side; ++k) {
        Lanes::store(out + (column + k) * Strip<Real>::most_rows + row, square[k]);
      }
    }
  }
}

#endif

/// The same with vectors of 16 bytes, which every CPU has.
template <class Real>
void read_portably(const std::byte* first, std::ptrdiff_t stride, Index width, Index rows,
                   Real* out) {
  using Values [[gnu::vector_size(16)]] = Real;
  constexpr int side = sizeof(Values) / sizeof(Real);
  for (Index row = 0; row < rows; row += side) {
    for (Index start = 0; start < width; start += side) {
      const Index column = std::min(start, width - side);
      Values square[side];
      for (int k = 0; k < side; ++k) {
        std::memcpy(&square[k], first + (row + k) * stride + column * sizeof(Real), sizeof(Values));
      }
      const auto store = [&](int k, Values values) {
        std::memcpy(out + (column + k) * Strip<Real>::most_rows + row, &values, sizeof values);
      };
      if constexpr (side == 2) {
        store(0, __builtin_shufflevector(square[0], square[1], 0, 2));
        store(1, __builtin_shufflevector(square[0], square[1], 1, 3));
      } else {
        const auto front = [](Values a, Values b) {
          return __builtin_shufflevector(a, b, 0, 4, 1, 5);
        };
        const auto back = [](Values a, Values b) {
          return __builtin_shufflevector(a, b, 2, 6, 3, 7);
        };
        store(0, front(front(square[0], square[2]), front(square[1], square[3])));
        store(1, back(front(square[0], square[2]), front(square[1], square[3])));
        store(2, front(back(square[0], square[2]), back(square[1], square[3])));
        store(3, back(back(square[0], square[2]), back(square[1], square[3])));
      }
    }
  }
}

}  // namespace

template <class Real>
void Strip<Real>::read(const Cells& first_column, Index width, Range rows) {
  const std::byte* const first = first_column.address(rows.begin);
  const std::ptrdiff_t stride = first_column.address(1) - first_column.address(0);
#ifdef __x86_64__
  if (vector_isa() == VectorIsa::avx512) {
    return read_with_avx512(first, stride, width, rows.size(), columns[0]);
  }
#endif
  read_portably(first, stride, width, rows.size(), columns[0]);
}

template struct Strip<float>;
template struct Strip<double>;

}  // namespace shardboost
