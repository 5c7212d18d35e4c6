#include <cuda_runtime.h>

#include <algorithm>
#include <cstring>
#include <limits>
#include <memory>

#include "runtime/back_ends.hpp"
#include "runtime/cuda/gpu.cuh"
#include "runtime/cuda/staging_area.cuh"
#include "runtime/host_transfer.hpp"
#include "shardboost/runtime/detail/cuda_check.cuh"

namespace shardboost {
namespace {

using detail::check_cuda;

class CudaStream final : public Stream {
 public:
  CudaStream(const GpuInfo& info, int threads)
      : Stream(info.device, threads), gpu_(Gpu::get(info.device.id)), info_(info) {
    const PrimaryContext::Guard guard(gpu_.context());
    check_cuda(cudaStreamCreateWithFlags(&stream_, cudaStreamNonBlocking), "create a stream");
    staging_ = std::make_unique<StagingArea>(gpu_.pinned_cache(), stream_);
  }

  ~CudaStream() override {
    clean_up([&] {
      cudaStreamSynchronize(stream_);
      staging_.reset();
      gpu_.trim();
      cudaStreamDestroy(stream_);
    });
  }

  std::unique_ptr<Stream> open_another(int threads) const override {
    return open_cuda_stream(info_, threads);
  }

  void* allocate(std::size_t bytes) override {
    const Scope scope(*this);
    void* memory = nullptr;
    const cudaError_t status = cudaMallocFromPoolAsync(&memory, bytes, gpu_.memory_pool(), stream_);
    if (status == cudaErrorMemoryAllocation) {
      cudaGetLastError();  // Or the next launch would report it again.
      throw_out_of_memory(device(), bytes, free_memory());
    }
    check_cuda(status, "allocate memory");
    return memory;
  }

  void release(void* memory) noexcept override {
    clean_up([&] { cudaFreeAsync(memory, stream_); });
  }

  std::size_t free_memory() override {
    const Scope scope(*this);
    return gpu_.free_memory();
  }

  // Even small uploads are staged: were `host` pinned, CUDA would read it after we return.
  void upload(void* to, const void* host, std::size_t bytes) override {
    const Scope scope(*this);
    for (std::size_t offset = 0; offset < bytes; offset += StagingArea::half_bytes) {
      const std::size_t size = std::min(StagingArea::half_bytes, bytes - offset);
      std::byte* staged = staging_->reserve(size);
      copy_in_parallel(pool(), staged, static_cast<const std::byte*>(host) + offset, size);
      queue_copy(static_cast<std::byte*>(to) + offset, staged, size, cudaMemcpyHostToDevice);
    }
  }

  void upload_planes(void* to, const PlaneLayout& layout, PlaneWriter write) override {
    if (layout.planes == 0) return;
    const Scope scope(*this);
    PlaneLayout load = staging_layout(layout, StagingArea::half_bytes, pool().size());
    for (Index first = 0; first < layout.count; first += load.count) {
      load.count = std::min(load.count, layout.count - first);
      std::byte* staged = staging_->reserve(static_cast<std::size_t>(load.planes) * load.pitch);
      write_planes(pool(), staged, load, first, write);
      queue_planes(
          static_cast<std::byte*>(to) + static_cast<std::size_t>(first) * load.element_bytes,
          layout.pitch, staged, load);
    }
  }

  void download(void* host, const void* from, std::size_t bytes) override {
    // A copy to pinned memory has the least latency; CUDA pipelines a long one to any memory.
    constexpr std::size_t largest_staged = std::size_t{1} << 20;
    const Scope scope(*this);
    void* landing = bytes > 0 && bytes <= largest_staged ? staging_->reserve(bytes) : host;
    queue_copy(landing, from, bytes, cudaMemcpyDeviceToHost);
    synchronize();
    if (landing != host) std::memcpy(host, landing, bytes);
  }

  void copy(void* to, const void* from, std::size_t bytes) override {
    const Scope scope(*this);
    queue_copy(to, from, bytes, cudaMemcpyDeviceToDevice);
  }

  void copy_from(const Stream& source, void* to, const void* from, std::size_t bytes) override {
    const Scope scope(*this);
    Gpu::get(source.device().id).open_to(device().id);
    gpu_.open_to(source.device().id);
    check_cuda(cudaMemcpyPeerAsync(to, device().id, from, source.device().id, bytes, stream_),
               "copy between GPUs");
  }

  void zero(void* memory, std::size_t bytes) override {
    const Scope scope(*this);
    if (bytes > 0) check_cuda(cudaMemsetAsync(memory, 0, bytes, stream_), "clear memory");
  }

  void synchronize() override {
    const Scope scope(*this);
    check_cuda(cudaStreamSynchronize(stream_), "finish its work");
    staging_->rewind();
  }

  [[nodiscard]] void* native_handle() const override { return stream_; }
  [[nodiscard]] int processors() const override { return info_.multiprocessors; }

 private:
  void enter() override { gpu_.context().push(); }
  void leave() noexcept override { gpu_.context().pop(); }

  template <class Steps>
  void clean_up(const Steps& steps) noexcept {
    try {
      const PrimaryContext::Guard guard(gpu_.context());
      steps();
    } catch (const DeviceError&) {
      // The context is gone, as at exit or after a fork, and its resources went with it.
    }
  }

  void queue_copy(void* to, const void* from, std::size_t bytes, cudaMemcpyKind kind) {
    if (bytes > 0) check_cuda(cudaMemcpyAsync(to, from, bytes, kind, stream_), "copy memory");
  }

  void queue_planes(std::byte* to, std::size_t pitch, const std::byte* staged,
                    const PlaneLayout& load) {
    constexpr std::size_t largest_cuda_pitch = std::numeric_limits<int>::max();
    const std::size_t width = static_cast<std::size_t>(load.count) * load.element_bytes;
    const auto planes = static_cast<std::size_t>(load.planes);
    if (planes > 1 && pitch <= largest_cuda_pitch) {
      check_cuda(cudaMemcpy2DAsync(to, pitch, staged, load.pitch, width, planes,
                                   cudaMemcpyHostToDevice, stream_),
                 "copy memory");
      return;
    }
    for (std::size_t plane = 0; plane < planes; ++plane) {
      queue_copy(to + plane * pitch, staged + plane * load.pitch, width, cudaMemcpyHostToDevice);
    }
  }

  Gpu& gpu_;
  GpuInfo info_;
  cudaStream_t stream_ = nullptr;
  std::unique_ptr<StagingArea> staging_;
};

}  // namespace

std::unique_ptr<Stream> open_cuda_stream(const GpuInfo& gpu, int threads) {
  return std::make_unique<CudaStream>(gpu, threads);
}

}  // namespace shardboost
