#pragma once

#include <cuda_runtime.h>

#include <cstddef>
#include <mutex>
#include <set>

#include "runtime/cuda/context.cuh"
#include "runtime/cuda/pinned_cache.cuh"

namespace shardboost {

/// What all the streams on one GPU share, and what makes the second run cheaper than the first.
class Gpu {
 public:
  /// Starts the GPU at the first call.
  static Gpu& get(int id);

  [[nodiscard]] const PrimaryContext& context() const { return context_; }
  [[nodiscard]] cudaMemPool_t memory_pool() const { return memory_pool_; }
  [[nodiscard]] PinnedCache& pinned_cache() { return pinned_cache_; }

  /// Lets another GPU reach the pool's memory directly, if the hardware allows.
  void open_to(int peer);

  /// Includes what the pool holds idle. The context must be current, here and in `trim`.
  [[nodiscard]] std::size_t free_memory() const;
  /// Gives idle memory back to the driver, but for enough to serve a small run.
  void trim() noexcept;

 private:
  explicit Gpu(int id);

  int id_;
  PrimaryContext context_;
  cudaMemPool_t memory_pool_ = nullptr;
  PinnedCache pinned_cache_;
  std::mutex peers_mutex_;
  std::set<int> peers_;
};

}  // namespace shardboost
