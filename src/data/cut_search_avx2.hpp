#pragma once

#ifdef __x86_64__

#include <immintrin.h>

#include <cstdint>

#include "shardboost/runtime/config.hpp"
#include "shardboost/runtime/vector_isa.hpp"

/// A search of up to 255 cuts with AVX2, whose permutations reach only eight floats. Eight values
/// go down the top of a search tree together. Past 31 cuts, that leaves each value a run of eight,
/// which one comparison settles.
namespace shardboost::avx2 {

class VectorSearch {
 public:
  /// In `tree`, node n has the children 2n and 2n + 1. Both arrays have 2^`levels` cuts, and room
  /// for `slack` more.
  const float* tree;
  const float* sorted;
  int levels;

  static constexpr int slack = 16;

  /// Doubles are rounded to floats first.
  template <class Real>
  SB_TARGET_AVX2 __attribute__((flatten)) void find(const Real* values, Index count,
                                                    std::uint8_t* bins) const {
    const int top_levels = levels > 5 ? levels - 3 : levels;
    for (Index first = 0; first < count; first += ways * lanes) {
      alignas(32) float group[ways][lanes];
      __m256 wanted[ways];
      __m256i places[ways];
      for (int k = 0; k < ways; ++k) {
        wanted[k] = load(values + first + k * lanes);
        _mm256_store_ps(group[k], wanted[k]);
        places[k] = _mm256_setzero_si256();
      }
      for (int level = 0; level < top_levels; ++level) {
        for (int k = 0; k < ways; ++k) {
          const __m256i above = is_below(look_up(level, places[k]), wanted[k]);
          places[k] = _mm256_sub_epi32(_mm256_add_epi32(places[k], places[k]), above);
        }
      }
#pragma GCC unroll 4
      for (int k = 0; k < ways; ++k) {
        if (top_levels < levels) places[k] = settle(_mm256_slli_epi32(places[k], 3), group[k]);
        // A missing value is above no cut, so all that it lacks is this one.
        const __m256 present = _mm256_cmp_ps(wanted[k], wanted[k], _CMP_ORD_Q);
        places[k] = _mm256_sub_epi32(places[k], _mm256_castps_si256(present));
      }
      const __m256i bytes = _mm256_packus_epi16(_mm256_packus_epi32(places[0], places[1]),
                                                _mm256_packus_epi32(places[2], places[3]));
      _mm256_storeu_si256(
          reinterpret_cast<__m256i*>(bins + first),
          _mm256_permutevar8x32_epi32(bytes, _mm256_setr_epi32(0, 4, 1, 5, 2, 6, 3, 7)));
    }
  }

 private:
  static constexpr Index lanes = 8;
  /// Side by side, to hide the latency of each step.
  static constexpr int ways = 4;

  SB_TARGET_AVX2 static __m256 load(const float* from) { return _mm256_loadu_ps(from); }
  SB_TARGET_AVX2 static __m256 load(const double* from) {
    return _mm256_set_m128(_mm256_cvtpd_ps(_mm256_loadu_pd(from + 4)),
                           _mm256_cvtpd_ps(_mm256_loadu_pd(from)));
  }

  /// Minus one where it holds.
  SB_TARGET_AVX2 static __m256i is_below(__m256 cuts, __m256 values) {
    return _mm256_castps_si256(_mm256_cmp_ps(values, cuts, _CMP_GT_OQ));
  }

  [[nodiscard]] SB_TARGET_AVX2 __m256 look_up(int level, __m256i places) const {
    const float* cuts = tree + (1 << level);
    const __m256 front = _mm256_permutevar8x32_ps(load(cuts), places);
    if (level < 4) return front;
    return _mm256_blendv_ps(front, _mm256_permutevar8x32_ps(load(cuts + lanes), places),
                            _mm256_castsi256_ps(_mm256_slli_epi32(places, 28)));
  }

  /// Adds to the start of each value's run the cuts in it that are below the value.
  SB_TARGET_AVX2 __m256i settle(__m256i starts, const float* values) const {
    alignas(32) std::uint32_t runs[lanes];
    _mm256_store_si256(reinterpret_cast<__m256i*>(runs), starts);
    // From memory they cost a load each, where the compiler would spend shuffles.
    asm("" : "+m"(runs));
    __m256i above[lanes];
#pragma GCC unroll 8
    for (int k = 0; k < lanes; ++k) {
      above[k] = is_below(load(sorted + runs[k]), _mm256_broadcast_ss(values + k));
    }
    // Each half of these has four of the outcomes of each of four values, as bytes.
    const __m256i front = _mm256_packs_epi16(_mm256_packs_epi32(above[0], above[1]),
                                             _mm256_packs_epi32(above[2], above[3]));
    const __m256i back = _mm256_packs_epi16(_mm256_packs_epi32(above[4], above[5]),
                                            _mm256_packs_epi32(above[6], above[7]));
    const __m256i pairs = _mm256_add_epi8(_mm256_blend_epi32(front, back, 0xf0),
                                          _mm256_permute2x128_si256(front, back, 0x21));
    const __m256i totals =
        _mm256_madd_epi16(_mm256_maddubs_epi16(_mm256_set1_epi8(1), pairs), _mm256_set1_epi16(1));
    return _mm256_sub_epi32(starts, totals);
  }
};

}  // namespace shardboost::avx2

#endif
