#pragma once

#ifdef __x86_64__

#include <algorithm>
#include <bit>
#include <limits>
#include <vector>

#include "data/avx512_lanes.hpp"
#include "shardboost/runtime/config.hpp"

/// A search of up to 255 cuts that looks them up with permutations, which beat gathers by far.
namespace shardboost::avx512 {

/// One permutation looks a cut up among this many.
template <class Real>
constexpr int table_size = 128 / sizeof(Real);

template <class Real>
constexpr int fine_levels(int levels) {
  return std::max(0, levels - std::countr_zero(unsigned{table_size<Real>}));
}

/// Lays cuts out for `VectorSearch`.
template <class Real>
std::vector<Real> tables_of(const std::vector<Real>& cuts, int levels) {
  // A coarse level loads a whole table from the middle of the last.
  std::vector<Real> tables((std::size_t{1} << levels) + table_size<Real>,
                           std::numeric_limits<Real>::infinity());
  const int fine = fine_levels<Real>(levels);
  for (std::size_t rank = 0; rank < cuts.size(); ++rank) {
    tables[rank % (std::size_t{1} << fine) * table_size<Real> + (rank >> fine)] = cuts[rank];
  }
  return tables;
}

/// A binary search of sorted cuts in runs of 2^Fine, where table j has cut j of every run. The
/// coarse levels find a value's run in the last table, and the fine ones its place in the run.
template <class Real, int Fine>
class VectorSearch {
 public:
  SB_TARGET_AVX512 __attribute__((flatten)) static void find(const Real* tables, int levels,
                                                             const Real* values, Index count,
                                                             std::uint8_t* bins) {
    Index first = 0;
    for (; first + 4 * Lanes::count < count; first += 8 * Lanes::count) {
      find_together<8>(tables, levels, values + first, bins + first);
    }
    if (first < count) find_together<4>(tables, levels, values + first, bins + first);
  }

 private:
  using Lanes = avx512::Lanes<Real>;
  using Values = typename Lanes::Values;
  using Mask = typename Lanes::Mask;

  /// `Ways` vectors go side by side, to hide the latency of each step.
  template <int Ways>
  SB_TARGET_AVX512 static void find_together(const Real* tables, int levels, const Real* values,
                                             std::uint8_t* bins) {
    const Real* last_cuts = tables + ((1 << Fine) - 1) * table_size<Real>;
    Values group[Ways];
    __m512i runs[Ways];
    int step = (1 << (levels - Fine)) / 2;
    // All values meet the same first cut, which is infinite if there is none.
    const Values middle = Lanes::repeat(last_cuts[std::max(step - 1, 0)]);
#pragma GCC unroll 8
    for (Index k = 0; k < Ways; ++k) {
      group[k] = Lanes::load(values + k * Lanes::count);
      runs[k] = Lanes::add(is_below(middle, group[k]), _mm512_setzero_si512(), step);
    }
    for (step /= 2; step > 0; step /= 2) {
#pragma GCC unroll 8
      for (Index k = 0; k < Ways; ++k) {
        const Mask above = is_below(look_up(last_cuts + step - 1, runs[k]), group[k]);
        runs[k] = Lanes::add(above, runs[k], step);
      }
    }
#pragma GCC unroll 8
    for (Index k = 0; k < Ways; ++k) {
      Mask above[Fine + 1];
      const __m512i start = _mm512_maskz_slli_epi32(0xffff, runs[k], Fine);
      const Mask present = Lanes::template compare<_CMP_ORD_Q>(group[k], group[k]);
      Lanes::store(bins + k * Lanes::count, present,
                   refine<0>(tables, runs[k], group[k], above, Lanes::add(present, start, 1)));
    }
  }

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

template <class Real, int Fine = fine_levels<Real>(8)>
void find_bins(const Real* tables, int levels, const Real* values, Index count,
               std::uint8_t* bins) {
  if constexpr (Fine > 0) {
    if (fine_levels<Real>(levels) < Fine) {
      return find_bins<Real, Fine - 1>(tables, levels, values, count, bins);
    }
  }
  VectorSearch<Real, Fine>::find(tables, levels, values, count, bins);
}

}  // namespace shardboost::avx512

#endif
