#pragma once

#include <cstdint>
#include <vector>

#include "shardboost/runtime/span.hpp"
#include "shardboost/runtime/vector_isa.hpp"

namespace shardboost {

/// One number's bin, with no branch on the number.
SB_HOST_DEVICE inline int bin_among(Span<const double> cuts, double value) {
  const double* first = cuts.data();
  int left = static_cast<int>(cuts.size());
  for (; left > 1; left -= left / 2) first += first[left / 2 - 1] < value ? left / 2 : 0;
  const int below = static_cast<int>(first - cuts.data()) + (left > 0 && *first < value ? 1 : 0);
  return value == value ? below + 1 : 0;
}

/// Turns many numbers into bins by a search without branches. For float and double.
template <class Real>
class CutSearch {
 public:
  /// `find` works on whole groups of this many values.
  static constexpr Index group = 64;

  explicit CutSearch(const std::vector<double>& cuts, VectorIsa widest = VectorIsa::avx512);

  /// Writes the bins' bytes; `high` only if they have two. All arrays must have room for `count`
  /// rounded up to a whole group.
  void find(const Real* values, Index count, std::uint8_t* low, std::uint8_t* high) const;

  /// Starts to fetch the cuts into the cache.
  __attribute__((always_inline)) void prefetch() const {
    constexpr std::size_t most = 256;
    constexpr std::size_t line = 64 / sizeof(Real);
    for (std::size_t k = 0; k < cuts_.size() && k < most; k += line) __builtin_prefetch(&cuts_[k]);
  }

 private:
  bool prepare_avx2(const std::vector<Real>& cuts);
  void find_with_avx2(const Real* values, Index count, std::uint8_t* bins) const;
  void find_portably(const Real* values, Index count, std::uint8_t* low, std::uint8_t* high) const;

  int levels_;
  bool wide_;
  VectorIsa isa_;
  /// As `isa_` wants them.
  std::vector<Real> cuts_;
  std::vector<float> rounded_cuts_;
};

}  // namespace shardboost
