#include "data/strip.hpp"

#include <algorithm>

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

}  // namespace

template <class Real>
void Strip<Real>::read(const Cells& first_column, Index width, Range rows) {
  const std::byte* const first = first_column.address(rows.begin);
  const std::ptrdiff_t stride = first_column.address(1) - first_column.address(0);
  Index done = 0;
#ifdef __x86_64__
  if (vector_isa() == VectorIsa::avx512) {
    done = rows.size() - rows.size() % avx512::Lanes<Real>::count;
    read_with_avx512(first, stride, width, done, columns[0]);
  }
#endif
  for (Index row = done; row < rows.size(); ++row) {
    for (Index k = 0; k < width; ++k) {
      std::memcpy(&columns[k][row], first + row * stride + k * sizeof(Real), sizeof(Real));
    }
  }
}

template struct Strip<float>;
template struct Strip<double>;

}  // namespace shardboost
