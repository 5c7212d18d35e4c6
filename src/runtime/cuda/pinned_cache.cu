#include <cuda_runtime.h>
#include <sys/mman.h>

#include <algorithm>
#include <bit>
#include <new>

#include "runtime/cuda/pinned_cache.cuh"
#include "shardboost/runtime/detail/cuda_check.cuh"

namespace shardboost {
namespace {

/// Huge pages lock several times faster than those of `cudaMallocHost`, and threads that write
/// all over a block need few of them in their address caches.
std::byte* map_and_lock(std::size_t bytes) {
  void* memory = mmap(nullptr, bytes, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  if (memory == MAP_FAILED) throw std::bad_alloc();
  madvise(memory, bytes, MADV_HUGEPAGE);
  // A forked child would get a copy of locked pages at once, and cannot use them.
  madvise(memory, bytes, MADV_DONTFORK);
  const cudaError_t status = cudaHostRegister(memory, bytes, cudaHostRegisterPortable);
  if (status != cudaSuccess) munmap(memory, bytes);
  detail::check_cuda(status, "lock host memory for transfers");
  return static_cast<std::byte*>(memory);
}

}  // namespace

PinnedCache::Block PinnedCache::borrow(std::size_t bytes) {
  // Few sizes keep the cache small, and a small job does not pay for locking a large block.
  constexpr std::size_t smallest = std::size_t{2} << 20;
  const std::size_t size = bytes > largest_kept ? bytes : std::bit_ceil(std::max(bytes, smallest));
  {
    const std::lock_guard lock(mutex_);
    const auto spare = std::find_if(spares_.begin(), spares_.end(),
                                    [&](const Spare& other) { return other.bytes >= size; });
    if (spare != spares_.end()) {
      Block block(spare->memory, GiveBack{this, spare->bytes});
      spares_.erase(spare);
      return block;
    }
  }
  return Block(map_and_lock(size), GiveBack{this, size});
}

void PinnedCache::GiveBack::operator()(std::byte* memory) const noexcept {
  if (bytes > largest_kept) {
    if (cudaHostUnregister(memory) == cudaSuccess) munmap(memory, bytes);
    return;
  }
  const std::lock_guard lock(cache->mutex_);
  cache->spares_.push_back({memory, bytes});
}

}  // namespace shardboost
