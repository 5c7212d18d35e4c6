#include "data/cut_search.hpp"

#include <algorithm>
#include <bit>
#include <cmath>
#include <limits>

#include "data/avx512_lanes.hpp"
#include "data/bin_map.hpp"
#include "shardboost/runtime/vector_isa.hpp"

namespace shardboost {
namespace {

/// The largest Real that is not above `cut`, which every Real compares with as it does with `cut`.
template <class Real>
Real round_down(double cut) {
  using Limits = std::numeric_limits<Real>;
  if (cut < Limits::lowest()) return -Limits::infinity();
  const auto nearest = static_cast<Real>(std::min<double>(cut, Limits::max()));
  return nearest > cut ? std::nextafter(nearest, -Limits::infinity()) : nearest;
}

constexpr int levels_in_registers = 8;
/// One permutation, which is much faster than a gather, looks a cut up among this many.
template <class Real>
constexpr int table_size = 128 / sizeof(Real);

template <class Real>
constexpr int fine_levels(int levels) {
  return std::max(0, levels - std::countr_zero(unsigned{table_size<Real>}));
}

#ifdef __x86_64__

/// A binary search of sorted cuts in runs of 2^Fine, where table j has cut j of every run. The
/// coarse levels find a value's run in the last table, and the fine ones its place in the run.
template <class Real, int Fine>
class VectorSearch {
 public:
  SB_TARGET_AVX512 __attribute__((flatten)) static void find(const Real* tables, int levels,
                                                             const Real* values, Index count,
                                                             std::uint16_t* bins) {
    constexpr Index ways = 4;  // Side by side, to hide the latency of each step.
    const Real* last_cuts = tables + ((1 << Fine) - 1) * table_size<Real>;
    for (Index first = 0; first < count; first += ways * Lanes::count) {
      Values group[ways];
      __m512i runs[ways];
      for (Index k = 0; k < ways; ++k) {
        group[k] = Lanes::load(values + first + k * Lanes::count);
        runs[k] = _mm512_setzero_si512();
      }
      for (int step = (1 << (levels - Fine)) / 2; step > 0; step /= 2) {
        for (Index k = 0; k < ways; ++k) {
          const Mask above = is_below(look_up(last_cuts + step - 1, runs[k]), group[k]);
          runs[k] = Lanes::add(above, runs[k], step);
        }
      }
#pragma GCC unroll 4
      for (Index k = 0; k < ways; ++k) {
        Mask above[Fine + 1];
        const __m512i start = _mm512_maskz_slli_epi32(0xffff, runs[k], Fine);
        const Mask present = Lanes::template compare<_CMP_ORD_Q>(group[k], group[k]);
        Lanes::store(bins + first + k * Lanes::count, present,
                     refine<0>(tables, runs[k], group[k], above, Lanes::add(present, start, 1)));
      }
    }
  }

 private:
  using Lanes = avx512::Lanes<Real>;
  using Values = typename Lanes::Values;
  using Mask = typename Lanes::Mask;

  SB_TARGET_AVX512 static Mask is_below(Values a, Values b) {
    return Lanes::template compare<_CMP_LT_OQ>(a, b);
  }

  SB_TARGET_AVX512 static Values look_up(const Real* table, __m512i run) {
    return Lanes::pick(Lanes::load(table), Lanes::load(table + Lanes::count), run);
  }

  /// The cut to try at `Level`, given the outcomes of the fine levels from `From` up to it.
  template <int From, int Level>
  SB_TARGET_AVX512 static Values next_cut(const Real* tables, __m512i run, const Mask* above) {
    const Real* upper = tables + (1 << (Fine - 1 - From)) * table_size<Real>;
    if constexpr (From == Level) {
      return look_up(upper - table_size<Real>, run);
    } else {
      return Lanes::select(above[From], next_cut<From + 1, Level>(upper, run, above),
                           next_cut<From + 1, Level>(tables, run, above));
    }
  }

  template <int Level>
  SB_TARGET_AVX512 static __m512i refine(const Real* tables, __m512i run, Values values,
                                         Mask* above, __m512i bin) {
    if constexpr (Level == Fine) {
      return bin;
    } else {
      above[Level] = is_below(next_cut<0, Level>(tables, run, above), values);
      return refine<Level + 1>(tables, run, values, above,
                               Lanes::add(above[Level], bin, 1 << (Fine - 1 - Level)));
    }
  }
};

template <class Real, int Fine = fine_levels<Real>(levels_in_registers)>
void find_with_avx512(const Real* tables, int levels, const Real* values, Index count,
                      std::uint16_t* bins) {
  if constexpr (Fine > 0) {
    if (fine_levels<Real>(levels) < Fine) {
      return find_with_avx512<Real, Fine - 1>(tables, levels, values, count, bins);
    }
  }
  VectorSearch<Real, Fine>::find(tables, levels, values, count, bins);
}

#endif

}  // namespace

template <class Real>
CutSearch<Real>::CutSearch(const std::vector<double>& cuts)
    : levels_(static_cast<int>(std::bit_width(cuts.size()))),
      in_registers_(levels_ <= levels_in_registers && vector_isa() == VectorIsa::avx512),
      // A coarse level loads a whole table from the middle of the last.
      cuts_((std::size_t{1} << levels_) + (in_registers_ ? 2 * table_size<Real> : 0),
            std::numeric_limits<Real>::infinity()) {
  const int fine = fine_levels<Real>(levels_);
  for (std::size_t rank = 0; rank < cuts.size(); ++rank) {
    const std::size_t in_table =
        rank % (std::size_t{1} << fine) * table_size<Real> + (rank >> fine);
    const std::size_t in_tree =
        (rank + 1 + (std::size_t{1} << levels_)) >> (std::countr_zero(rank + 1) + 1);
    cuts_[in_registers_ ? in_table : in_tree] = round_down<Real>(cuts[rank]);
  }
}

template <class Real>
void CutSearch<Real>::find(const Real* values, Index count, std::uint16_t* bins) const {
#ifdef __x86_64__
  if (in_registers_) return find_with_avx512(cuts_.data(), levels_, values, count, bins);
#endif
  constexpr int searches = 8;  // Side by side, to hide the latency of each step.
  for (Index first = 0; first < count; first += searches) {
    std::size_t nodes[searches];
    std::fill_n(nodes, searches, 1);
    for (int level = 0; level < levels_; ++level) {
      for (int k = 0; k < searches; ++k) {
        nodes[k] = 2 * nodes[k] + (cuts_[nodes[k]] < values[first + k] ? 1 : 0);
      }
    }
    for (int k = 0; k < searches; ++k) {
      const auto bin = static_cast<std::uint16_t>(nodes[k] + 1 - (std::size_t{1} << levels_));
      bins[first + k] = std::isnan(values[first + k]) ? missing_bin : bin;
    }
  }
}

template class CutSearch<float>;
template class CutSearch<double>;

}  // namespace shardboost
