#include <cuda_runtime.h>

#include "runtime/cuda/driver_function.cuh"
#include "runtime/cuda/gpu.cuh"
#include "runtime/gpu_memory.hpp"
#include "shardboost/runtime/detail/cuda_check.cuh"

namespace shardboost {
namespace {

using detail::check_cuda;

class PinnedSlot final : public TransferSlot {
 public:
  PinnedSlot(Stream& stream, std::size_t bytes) : stream_(stream) {
    const Stream::Scope scope(stream_);
    block_ = Gpu::get(stream.device().id).pinned_cache().borrow(bytes);
    check_cuda(cudaEventCreateWithFlags(&fetched_, cudaEventDisableTiming), "create an event");
  }

  ~PinnedSlot() override {
    try {
      const Stream::Scope scope(stream_);
      cudaStreamSynchronize(detail::cuda_stream(stream_));
      cudaEventDestroy(fetched_);
      block_.reset();
    } catch (const DeviceError&) {
      // The context is gone, and its resources went with it.
    }
  }

  [[nodiscard]] std::byte* data() const override { return block_.get(); }

  void send(void* to, std::size_t bytes) override {
    const Stream::Scope scope(stream_);
    copy(to, data(), bytes, cudaMemcpyHostToDevice);
  }

  void fetch(const void* from, std::size_t bytes) override {
    const Stream::Scope scope(stream_);
    copy(data(), from, bytes, cudaMemcpyDeviceToHost);
    check_cuda(cudaEventRecord(fetched_, detail::cuda_stream(stream_)), "record an event");
  }

  void await() override {
    const Stream::Scope scope(stream_);
    check_cuda(cudaEventSynchronize(fetched_), "finish its work");
  }

 private:
  void copy(void* to, const void* from, std::size_t bytes, cudaMemcpyKind kind) {
    check_cuda(cudaMemcpyAsync(to, from, bytes, kind, detail::cuda_stream(stream_)), "copy memory");
  }

  Stream& stream_;
  PinnedCache::Block block_;
  cudaEvent_t fetched_ = nullptr;
};

}  // namespace

// The runtime's own query would start a context on the current GPU, which may be another.
Device device_of(const void* address) {
  if (find_gpus().gpus.empty()) return {};
  static auto* const query =
      driver_function<decltype(cuPointerGetAttributes)>("cuPointerGetAttributes");
  unsigned type = 0;
  int id = 0;
  CUpointer_attribute wanted[] = {CU_POINTER_ATTRIBUTE_MEMORY_TYPE,
                                  CU_POINTER_ATTRIBUTE_DEVICE_ORDINAL};
  void* answers[] = {&type, &id};
  if (query(2, wanted, answers, reinterpret_cast<CUdeviceptr>(address)) != CUDA_SUCCESS) {
    throw DeviceError("CUDA failed to tell where an array is");
  }
  return type == CU_MEMORYTYPE_DEVICE ? Device::cuda(id) : Device{};
}

void wait_for_stream(Device gpu, std::uintptr_t handle) {
  const GpuInventory inventory = find_gpus();
  if (inventory.gpus.empty()) throw InputError(inventory.absence);
  const PrimaryContext::Guard guard(Gpu::get(gpu.id).context());
  check_cuda(cudaStreamSynchronize(reinterpret_cast<cudaStream_t>(handle)), "wait for an array");
}

std::unique_ptr<TransferSlot> TransferSlot::open(Stream& gpu_stream, std::size_t bytes) {
  return std::make_unique<PinnedSlot>(gpu_stream, bytes);
}

}  // namespace shardboost
