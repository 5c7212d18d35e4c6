#pragma once

#include <atomic>
#include <cstdint>

#include "shardboost/runtime/config.hpp"

namespace shardboost {

SB_HOST_DEVICE inline void atomic_max(std::uint64_t& word, std::uint64_t value) {
#ifdef __CUDA_ARCH__
  atomicMax(reinterpret_cast<unsigned long long*>(&word), value);
#else
  const std::atomic_ref shared(word);
  std::uint64_t seen = shared.load(std::memory_order_relaxed);
  while (seen < value && !shared.compare_exchange_weak(seen, value, std::memory_order_relaxed)) {
  }
#endif
}

SB_HOST_DEVICE inline void atomic_or(std::uint32_t& word, std::uint32_t bits) {
#ifdef __CUDA_ARCH__
  atomicOr(&word, bits);
#else
  std::atomic_ref(word).fetch_or(bits, std::memory_order_relaxed);
#endif
}

}  // namespace shardboost
