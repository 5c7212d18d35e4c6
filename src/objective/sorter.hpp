#pragma once

#include <cstddef>
#include <cstdint>

#include "shardboost/runtime/buffer.hpp"

namespace shardboost {

/// Keys in device memory, optionally with a value each, and the room to sort them again and again.
class Sorter {
 public:
  Sorter(Stream& stream, Index count, bool with_values);

  /// Sorting moves the arrays, so ask again afterwards.
  [[nodiscard]] Span<std::uint64_t> keys() { return keys_.span(); }
  [[nodiscard]] std::uint32_t* values() { return values_.data(); }

  /// Stable and ascending, by the keys' bits from `bits.begin` up to `bits.end`.
  void sort(Range bits);

 private:
  void sort_on_gpu(Range bits);
  void sort_on_host(Range digit);
  void swap_with_spares();

  Stream* stream_;
  Buffer<std::uint64_t> keys_;
  Buffer<std::uint64_t> spare_keys_;
  Buffer<std::uint32_t> values_;
  Buffer<std::uint32_t> spare_values_;
  Buffer<std::byte> workspace_;
};

}  // namespace shardboost
