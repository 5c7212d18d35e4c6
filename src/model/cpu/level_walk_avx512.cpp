#include "model/cpu/level_walk.hpp"
#include "shardboost/runtime/vector_isa.hpp"

#ifdef __x86_64__

#include <immintrin.h>

// Shuffles of 64 bytes came with VBMI, which the first AVX-512 processors lack.
#define SB_WALK_TARGET __attribute__((target("avx512f,avx512bw,avx512vl,avx512vbmi")))
#include "model/cpu/level_walker.hpp"

namespace shardboost::cpu {
namespace {

struct Avx512 {
  using Bytes = std::uint8_t __attribute__((vector_size(64)));
  using SignedBytes = std::int8_t __attribute__((vector_size(64)));
  using Floats = __m512;
  static constexpr int ways = 4;

  SB_WALK_STEP static __m512i raw(Bytes bytes) { return reinterpret_cast<__m512i>(bytes); }
  SB_WALK_STEP static Bytes bytes(__m512i raw) { return reinterpret_cast<Bytes>(raw); }

  SB_WALK_STEP static Bytes select(Bytes mask, Bytes yes, Bytes no) {
    constexpr int second_picks_third_or_first = 0xb8;
    return bytes(
        _mm512_ternarylogic_epi32(raw(no), raw(mask), raw(yes), second_picks_third_or_first));
  }

  SB_WALK_STEP static __m512i look_up_128(const std::uint8_t* table, Bytes places) {
    return _mm512_permutex2var_epi8(_mm512_loadu_si512(table), raw(places),
                                    _mm512_loadu_si512(table + 64));
  }

  SB_WALK_STEP static void look_up_one(const std::uint8_t* table, int size, const Bytes* places,
                                       Bytes* out) {
    if (size <= 64) {
      const __m512i entries = _mm512_loadu_si512(table);
      for (int way = 0; way < ways; ++way) {
        out[way] = bytes(_mm512_maskz_permutexvar_epi8(~0ULL, raw(places[way]), entries));
      }
    } else if (size <= 128) {
      for (int way = 0; way < ways; ++way) out[way] = bytes(look_up_128(table, places[way]));
    } else {
      for (int way = 0; way < ways; ++way) {
        out[way] = bytes(_mm512_mask_blend_epi8(_mm512_movepi8_mask(raw(places[way])),
                                                look_up_128(table, places[way]),
                                                look_up_128(table + 128, places[way])));
      }
    }
  }

  template <int Tables>
  SB_WALK_STEP static void look_up(const std::uint8_t* tables, Index pitch, int size,
                                   const Bytes* places, Bytes (*out)[ways]) {
#pragma GCC unroll 4
    for (int table = 0; table < Tables; ++table) {
      look_up_one(tables + table * pitch, size, places, out[table]);
    }
  }

  SB_WALK_STEP static Bytes before_join(Bytes places) {
    const __m512i order = _mm512_setr_epi32(0, 4, 8, 12, 1, 5, 9, 13, 2, 6, 10, 14, 3, 7, 11, 15);
    return bytes(_mm512_maskz_permutexvar_epi32(0xffff, order, raw(places)));
  }

  SB_WALK_STEP static void join(Bytes a, Bytes b, Bytes c, Bytes d, Floats* out) {
    const __m512i low[] = {_mm512_unpacklo_epi8(raw(a), raw(b)),
                           _mm512_unpackhi_epi8(raw(a), raw(b))};
    const __m512i high[] = {_mm512_unpacklo_epi8(raw(c), raw(d)),
                            _mm512_unpackhi_epi8(raw(c), raw(d))};
    for (int half = 0; half < 2; ++half) {
      *out++ = _mm512_castsi512_ps(_mm512_unpacklo_epi16(low[half], high[half]));
      *out++ = _mm512_castsi512_ps(_mm512_unpackhi_epi16(low[half], high[half]));
    }
  }
};

}  // namespace

LevelWalk level_walk_with_avx512() {
  const bool usable = vector_isa() == VectorIsa::avx512 && __builtin_cpu_supports("avx512vbmi");
  return usable ? LevelWalker<Avx512>::walk : nullptr;
}

}  // namespace shardboost::cpu

#else

shardboost::cpu::LevelWalk shardboost::cpu::level_walk_with_avx512() { return nullptr; }

#endif
