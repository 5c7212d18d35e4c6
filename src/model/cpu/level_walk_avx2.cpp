#include "model/cpu/level_walk.hpp"
#include "shardboost/runtime/vector_isa.hpp"

#ifdef __x86_64__

#include <immintrin.h>

#define SB_WALK_TARGET SB_TARGET_AVX2
#include "model/cpu/level_walker.hpp"

namespace shardboost::cpu {
namespace {

struct Avx2 {
  using Bytes = std::uint8_t __attribute__((vector_size(32)));
  using SignedBytes = std::int8_t __attribute__((vector_size(32)));
  using Floats = __m256;
  static constexpr int ways = 4;

  SB_WALK_STEP static __m256i raw(Bytes bytes) { return reinterpret_cast<__m256i>(bytes); }
  SB_WALK_STEP static Bytes bytes(__m256i raw) { return reinterpret_cast<Bytes>(raw); }

  SB_WALK_STEP static Bytes select(Bytes mask, Bytes yes, Bytes no) {
    return bytes(_mm256_blendv_epi8(raw(no), raw(yes), raw(mask)));
  }

  /// A shuffle reads 16 entries, and gives zero for a place with its top bit set. The saturating
  /// addition sets that bit for all places outside the 16.
  template <int Tables>
  SB_WALK_STEP static void look_up(const std::uint8_t* tables, Index pitch, int size,
                                   const Bytes* places, Bytes (*out)[ways]) {
    const auto entries = [=](int table, int first) SB_WALK_STEP {
      return _mm256_broadcastsi128_si256(
          _mm_loadu_si128(reinterpret_cast<const __m128i*>(tables + table * pitch + first)));
    };
    if (size <= 16) {
      for (int table = 0; table < Tables; ++table) {
        for (int way = 0; way < ways; ++way) {
          out[table][way] = bytes(_mm256_shuffle_epi8(entries(table, 0), raw(places[way])));
        }
      }
      return;
    }
    constexpr int together = 2;  // More would not fit the registers.
    for (int way = 0; way < ways; way += together) {
      Bytes found[Tables][together] = {};
      Bytes rest[together] = {places[way], places[way + 1]};
      for (int first = 0; first < size; first += 16) {
        for (int k = 0; k < together; ++k) {
          const __m256i within = _mm256_adds_epu8(raw(rest[k]), _mm256_set1_epi8(0x70));
          for (int table = 0; table < Tables; ++table) {
            found[table][k] |= bytes(_mm256_shuffle_epi8(entries(table, first), within));
          }
          rest[k] -= 16;
        }
      }
      for (int table = 0; table < Tables; ++table) {
        for (int k = 0; k < together; ++k) out[table][way + k] = found[table][k];
      }
    }
  }

  SB_WALK_STEP static Bytes before_join(Bytes places) {
    return bytes(
        _mm256_permutevar8x32_epi32(raw(places), _mm256_setr_epi32(0, 2, 4, 6, 1, 3, 5, 7)));
  }

  SB_WALK_STEP static void join(Bytes a, Bytes b, Bytes c, Bytes d, Floats* out) {
    const __m256i low[] = {_mm256_unpacklo_epi8(raw(a), raw(b)),
                           _mm256_unpackhi_epi8(raw(a), raw(b))};
    const __m256i high[] = {_mm256_unpacklo_epi8(raw(c), raw(d)),
                            _mm256_unpackhi_epi8(raw(c), raw(d))};
    for (int half = 0; half < 2; ++half) {
      *out++ = _mm256_castsi256_ps(_mm256_unpacklo_epi16(low[half], high[half]));
      *out++ = _mm256_castsi256_ps(_mm256_unpackhi_epi16(low[half], high[half]));
    }
  }
};

}  // namespace

LevelWalk level_walk_with_avx2() {
  return vector_isa() >= VectorIsa::avx2 ? LevelWalker<Avx2>::walk : nullptr;
}

}  // namespace shardboost::cpu

#else

shardboost::cpu::LevelWalk shardboost::cpu::level_walk_with_avx2() { return nullptr; }

#endif
