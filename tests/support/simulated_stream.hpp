#pragma once

#include <gtest/gtest.h>

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <cstring>
#include <functional>
#include <map>
#include <memory>
#include <new>
#include <utility>
#include <vector>

#include "runtime/back_ends.hpp"
#include "runtime/host_transfer.hpp"
#include "shardboost/runtime/device_set.hpp"
#include "shardboost/runtime/traffic.hpp"

namespace shardboost::test {

/// A device with memory of its own, which shows the missed copies and waits that the CPU hides.
/// New memory is poisoned, copies are counted, and pointers into the wrong memory fail the test.
class SimulatedStream final : public Stream {
 public:
  enum class Timing : std::uint8_t { immediate, deferred };

  static constexpr int poison = 0xA5;

  explicit SimulatedStream(Timing timing, Device device = {})
      : Stream(device, 1), timing_(timing) {}

  ~SimulatedStream() override {
    synchronize();
    EXPECT_EQ(blocks_.size(), 0U) << "memory outlived its stream";
  }

  static DeviceSet devices(int shards, Timing timing = Timing::immediate) {
    std::vector<std::unique_ptr<Stream>> streams(static_cast<std::size_t>(shards));
    for (auto& stream : streams) stream = std::make_unique<SimulatedStream>(timing);
    return DeviceSet(std::move(streams));
  }

  static SimulatedStream& of(const DeviceSet& devices, int shard) {
    return dynamic_cast<SimulatedStream&>(devices.stream(ShardId(shard)));
  }

  [[nodiscard]] int uploads() const { return uploads_; }
  [[nodiscard]] int downloads() const { return downloads_; }
  [[nodiscard]] bool idle() const { return queue_.empty(); }
  /// Counts a copy between two streams as `between_devices` if their devices differ.
  [[nodiscard]] Traffic traffic() const { return traffic_; }
  [[nodiscard]] std::size_t peak_bytes() const { return peak_bytes_; }
  void report_free_memory(std::size_t bytes) { free_bytes_ = bytes; }
  void run_out_of_memory(bool out = true) { out_of_memory_ = out; }
  /// Makes launches take it for a real GPU.
  void show_a_native_handle() { handle_ = this; }

  [[nodiscard]] void* native_handle() const override { return handle_; }

  [[nodiscard]] std::unique_ptr<Stream> open_another(int /*threads*/) const override {
    return std::make_unique<SimulatedStream>(timing_, device());
  }

  void* allocate(std::size_t bytes) override {
    if (out_of_memory_) throw_out_of_memory(device(), bytes, 0);
    void* memory = std::memset(operator new(bytes, alignment), poison, bytes);
    blocks_[address(memory)] = bytes;
    std::size_t held = 0;
    for (const auto& [start, size] : blocks_) held += size;
    peak_bytes_ = std::max(peak_bytes_, held);
    return memory;
  }

  void release(void* memory) noexcept override {
    EXPECT_EQ(blocks_.erase(address(memory)), 1U);
    enqueue([=] { operator delete(memory, alignment); });
  }

  std::size_t free_memory() override { return free_bytes_; }

  void upload(void* to, const void* host, std::size_t bytes) override {
    ++uploads_;
    traffic_.to_device += static_cast<Index>(bytes);
    expect_owned(to, bytes);
    const auto* first = static_cast<const std::byte*>(host);
    enqueue([to, staged = std::vector(first, first + bytes)] {
      std::copy(staged.begin(), staged.end(), static_cast<std::byte*>(to));
    });
  }

  void upload_planes(void* to, const PlaneLayout& layout, PlaneWriter write) override {
    ++uploads_;
    synchronize();
    write_planes(pool(), static_cast<std::byte*>(to), layout, 0, write);
  }

  void download(void* host, const void* from, std::size_t bytes) override {
    ++downloads_;
    traffic_.to_host += static_cast<Index>(bytes);
    expect_owned(from, bytes);
    synchronize();
    copy_in_parallel(pool(), host, from, bytes);
  }

  void copy(void* to, const void* from, std::size_t bytes) override {
    copy_from(*this, to, from, bytes);
  }

  void copy_from(const Stream& source, void* to, const void* from, std::size_t bytes) override {
    (source.device() == device() ? traffic_.within_devices : traffic_.between_devices) +=
        static_cast<Index>(bytes);
    expect_owned(to, bytes);
    dynamic_cast<const SimulatedStream&>(source).expect_owned(from, bytes);
    enqueue([=, this] { copy_in_parallel(pool(), to, from, bytes); });
  }

  void fill(void* memory, Span<const std::byte> element, Index count) override {
    const Traffic before = traffic_;
    Stream::fill(memory, element, count);
    traffic_ = before;
  }

  void zero(void* memory, std::size_t bytes) override {
    expect_owned(memory, bytes);
    enqueue([=, this] { zero_in_parallel(pool(), memory, bytes); });
  }

  void synchronize() override {
    for (const auto& work : std::exchange(queue_, {})) work();
  }

 private:
  static constexpr std::align_val_t alignment{256};

  static std::uintptr_t address(const void* memory) {
    return reinterpret_cast<std::uintptr_t>(memory);
  }

  void enqueue(std::function<void()> work) {
    queue_.push_back(std::move(work));
    if (timing_ == Timing::immediate) synchronize();
  }

  void expect_owned(const void* memory, std::size_t bytes) const {
    const auto block = blocks_.lower_bound(address(memory));
    EXPECT_TRUE(bytes == 0 ||
                (block != blocks_.end() && address(memory) + bytes <= block->first + block->second))
        << "not this device's memory";
  }

  Timing timing_;
  /// Sizes by falling address.
  std::map<std::uintptr_t, std::size_t, std::greater<>> blocks_;
  std::vector<std::function<void()>> queue_;
  int uploads_ = 0;
  int downloads_ = 0;
  Traffic traffic_;
  std::size_t free_bytes_ = std::size_t{1} << 30;
  std::size_t peak_bytes_ = 0;
  bool out_of_memory_ = false;
  void* handle_ = nullptr;
};

/// A machine with simulated GPUs 0 to 6, which records those that are started.
class SimulatedPlatform final : public GpuPlatform {
 public:
  [[nodiscard]] GpuInventory inventory() const override {
    GpuInventory inventory;
    for (int id = 0; id <= 6; ++id) inventory.gpus.push_back({Device::cuda(id), "simulated"});
    return inventory;
  }

  [[nodiscard]] std::unique_ptr<Stream> open(const GpuInfo& gpu, int /*threads*/) const override {
    started.push_back(gpu.device.id);
    return std::make_unique<SimulatedStream>(SimulatedStream::Timing::deferred, gpu.device);
  }

  mutable std::vector<int> started;
};

inline DeviceSet simulated(std::string_view devices) {
  return DeviceSet::parse(devices, 4, SimulatedPlatform());
}

}  // namespace shardboost::test
