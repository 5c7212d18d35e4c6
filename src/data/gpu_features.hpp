#pragma once

#include <cstdint>
#include <limits>
#include <optional>
#include <utility>
#include <vector>

#include "data/features.hpp"
#include "data/float_bits.hpp"
#include "shardboost/runtime/buffer.hpp"
#include "shardboost/runtime/device_set.hpp"

namespace shardboost {

/// The GPU that the features are on, if any is. Throws InputError unless all are on the same.
std::optional<Device> gpu_of(const std::vector<FeatureReader>& readers);

/// A column of numbers as kernels read it.
struct GpuCells {
  const std::byte* data;
  std::ptrdiff_t stride;
  ColumnType type;

  [[nodiscard]] SB_HOST_DEVICE double at(Index row) const {
    if (type == ColumnType::float32) return load<float>(row);
    switch (type) {
      case ColumnType::int8:
        return load<std::int8_t>(row);
      case ColumnType::uint8:
        return load<std::uint8_t>(row);
      case ColumnType::int16:
        return load<std::int16_t>(row);
      case ColumnType::uint16:
        return load<std::uint16_t>(row);
      case ColumnType::int32:
        return load<std::int32_t>(row);
      case ColumnType::uint32:
        return load<std::uint32_t>(row);
      case ColumnType::int64:
        return static_cast<double>(load<std::int64_t>(row));
      case ColumnType::uint64:
        return static_cast<double>(load<std::uint64_t>(row));
      case ColumnType::float16:
        return from_half(load<std::uint16_t>(row));
      case ColumnType::bfloat16:
        return bits_as<float>(std::uint32_t{load<std::uint16_t>(row)} << 16);
      default:
        return load<double>(row);
    }
  }

 private:
  template <class T>
  [[nodiscard]] SB_HOST_DEVICE T load(Index row) const {
    return *reinterpret_cast<const T*>(data + row * stride);
  }

  SB_HOST_DEVICE static float from_half(std::uint32_t bits) {
    const std::uint32_t size = bits & 0x7fff;
    const std::uint32_t exponent = size >> 10;
    // Infinities and NaN have the largest exponent in either format.
    const std::uint32_t rebias = exponent == 31 ? 255 - 31 : 127 - 15;
    const float value = exponent == 0 ? static_cast<float>(size) * 0x1p-24F
                                      : bits_as<float>((size << 13) + (rebias << 23));
    return bits == size ? value : -value;
  }
};

/// A table's features in a GPU's memory, with a stream there. Borrows the values. Threads take
/// turns.
class GpuFeatures {
 public:
  /// Throws InputError for columns that kernels cannot read.
  explicit GpuFeatures(const std::vector<FeatureReader>& readers);
  /// `device` is where the values really are.
  GpuFeatures(const std::vector<FeatureReader>& readers, DeviceSet device);

  [[nodiscard]] Stream& stream() const { return device_.stream(ShardId(0)); }
  [[nodiscard]] const GpuColumn& column(Index feature) const { return *readers_[feature].on_gpu(); }
  /// One for each feature, in device memory.
  [[nodiscard]] const GpuCells* cells() const { return cells_.data(); }

  /// Brings some rows of some features to the host, a vector for each feature.
  void gather(Span<const Index> features, Span<const Index> rows, std::vector<double>* values,
              ThreadPool& pool) const;

  /// Each feature's lowest and highest value in the rows that `counts`; NaN if it has none.
  [[nodiscard]] std::vector<std::pair<double, double>> extremes(
      Span<const Index> features, FunctionRef<bool(Index row)> counts) const;

 private:
  std::vector<FeatureReader> readers_;
  DeviceSet device_;
  Buffer<GpuCells> cells_;
};

}  // namespace shardboost
