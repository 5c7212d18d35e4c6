#pragma once

#ifdef __x86_64__

#include <immintrin.h>

#include <cstdint>

#include "shardboost/runtime/vector_isa.hpp"

/// The AVX-512 instructions that binning needs, under one name for float and double.
namespace shardboost::avx512 {

template <class Real>
struct Lanes;

template <>
struct Lanes<float> {
  using Values = __m512;
  using Mask = __mmask16;
  static constexpr int count = 16;

  SB_TARGET_AVX512 static Values load(const void* from) { return _mm512_loadu_ps(from); }
  SB_TARGET_AVX512 static Values load(Mask lanes, const void* from) {
    return _mm512_maskz_loadu_ps(lanes, from);
  }
  SB_TARGET_AVX512 static Values repeat(float value) { return _mm512_set1_ps(value); }
  SB_TARGET_AVX512 static void store(float* to, Values values) { _mm512_storeu_ps(to, values); }
  /// Places count through `first` and on through `second`.
  SB_TARGET_AVX512 static Values pick(Values first, Values second, __m512i places) {
    return _mm512_permutex2var_ps(first, places, second);
  }
  /// The places that take a lane from each in turn.
  SB_TARGET_AVX512 static __m512i in_turn() {
    return _mm512_setr_epi32(0, 16, 1, 17, 2, 18, 3, 19, 4, 20, 5, 21, 6, 22, 7, 23);
  }
  template <int Predicate>
  SB_TARGET_AVX512 static Mask compare(Values a, Values b) {
    return _mm512_cmp_ps_mask(a, b, Predicate);
  }
  SB_TARGET_AVX512 static Values select(Mask lanes, Values yes, Values no) {
    return _mm512_mask_blend_ps(lanes, no, yes);
  }
  SB_TARGET_AVX512 static __m512i add(Mask lanes, __m512i wholes, int amount) {
    return _mm512_mask_add_epi32(wholes, lanes, wholes, _mm512_set1_epi32(amount));
  }
  /// Writes zero for the other lanes.
  SB_TARGET_AVX512 static void store(std::uint8_t* to, Mask lanes, __m512i wholes) {
    _mm_storeu_epi8(to, _mm512_maskz_cvtepi32_epi8(lanes, wholes));
  }
};

template <>
struct Lanes<double> {
  using Values = __m512d;
  using Mask = __mmask8;
  static constexpr int count = 8;

  SB_TARGET_AVX512 static Values load(const void* from) { return _mm512_loadu_pd(from); }
  SB_TARGET_AVX512 static Values load(Mask lanes, const void* from) {
    return _mm512_maskz_loadu_pd(lanes, from);
  }
  SB_TARGET_AVX512 static Values repeat(double value) { return _mm512_set1_pd(value); }
  SB_TARGET_AVX512 static void store(double* to, Values values) { _mm512_storeu_pd(to, values); }
  SB_TARGET_AVX512 static Values pick(Values first, Values second, __m512i places) {
    return _mm512_permutex2var_pd(first, places, second);
  }
  SB_TARGET_AVX512 static __m512i in_turn() { return _mm512_setr_epi64(0, 8, 1, 9, 2, 10, 3, 11); }
  template <int Predicate>
  SB_TARGET_AVX512 static Mask compare(Values a, Values b) {
    return _mm512_cmp_pd_mask(a, b, Predicate);
  }
  SB_TARGET_AVX512 static Values select(Mask lanes, Values yes, Values no) {
    return _mm512_mask_blend_pd(lanes, no, yes);
  }
  SB_TARGET_AVX512 static __m512i add(Mask lanes, __m512i wholes, int amount) {
    return _mm512_mask_add_epi64(wholes, lanes, wholes, _mm512_set1_epi64(amount));
  }
  SB_TARGET_AVX512 static void store(std::uint8_t* to, Mask lanes, __m512i wholes) {
    _mm_storeu_si64(to, _mm512_maskz_cvtepi64_epi8(lanes, wholes));
  }
};

}  // namespace shardboost::avx512

#endif
