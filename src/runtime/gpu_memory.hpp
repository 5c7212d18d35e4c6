#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>

#include "shardboost/runtime/stream.hpp"

namespace shardboost {

/// Where an address points, whoever allocated it. Starts CUDA's driver, but no GPU.
Device device_of(const void* address);

/// Waits for the work on another library's `cudaStream_t`; 1 is the default stream.
void wait_for_stream(Device gpu, std::uintptr_t handle);

/// Pinned host memory for copies on a GPU's stream that nobody waits for as they are queued.
class TransferSlot {
 public:
  static std::unique_ptr<TransferSlot> open(Stream& gpu_stream, std::size_t bytes);

  TransferSlot() = default;
  /// Waits for the stream.
  virtual ~TransferSlot() = default;
  TransferSlot(const TransferSlot&) = delete;
  TransferSlot& operator=(const TransferSlot&) = delete;

  [[nodiscard]] virtual std::byte* data() const = 0;
  /// Queues a copy of the slot's first bytes to the GPU.
  virtual void send(void* to, std::size_t bytes) = 0;
  /// Queues a copy from the GPU to the slot's first bytes.
  virtual void fetch(const void* from, std::size_t bytes) = 0;
  /// Waits for the last `fetch`, but for no later work. Others may use the stream meanwhile.
  virtual void await() = 0;
};

}  // namespace shardboost
