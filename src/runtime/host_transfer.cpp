#include "runtime/host_transfer.hpp"

#include <algorithm>
#include <cstring>

#include "runtime/wait_point.hpp"

namespace shardboost {
namespace {

/// Calls `body(offset, bytes)` on pieces that are worth waking a thread for.
template <class Body>
void for_each_piece(ThreadPool& pool, std::size_t bytes, const Body& body) {
  constexpr Index smallest_piece = Index{256} << 10;
  // Threads that first touch the same huge page would queue for it.
  constexpr Index largest_piece = Index{2} << 20;
  const auto count = static_cast<Index>(bytes);
  const Index piece =
      std::clamp(round_up(count / pool.size(), smallest_piece), smallest_piece, largest_piece);
  pool.run_ranges(count, piece, [&](Range range, int) {
    body(range.begin, static_cast<std::size_t>(range.size()));
  });
}

/// Long enough to repay a writer's work for each plane, unless that would leave threads idle.
Index block_elements(const PlaneLayout& layout, int threads) {
  constexpr Index cells_per_block = Index{256} << 10;
  constexpr Index efficient_run = 256;
  constexpr Index blocks_per_thread = 4;
  const Index efficient = std::max(efficient_run, cells_per_block / layout.planes);
  const Index balanced = divide_up(layout.count, threads * blocks_per_thread);
  return round_up(std::min(efficient, balanced), plane_block_multiple);
}

}  // namespace

void copy_in_parallel(ThreadPool& pool, void* to, const void* from, std::size_t bytes) {
  for_each_piece(pool, bytes, [&](Index offset, std::size_t size) {
    std::memcpy(static_cast<std::byte*>(to) + offset, static_cast<const std::byte*>(from) + offset,
                size);
  });
}

void zero_in_parallel(ThreadPool& pool, void* memory, std::size_t bytes) {
  for_each_piece(pool, bytes, [&](Index offset, std::size_t size) {
    std::memset(static_cast<std::byte*>(memory) + offset, 0, size);
  });
}

void fill_in_parallel(ThreadPool& pool, void* memory, Span<const std::byte> element, Index count) {
  const auto bytes = static_cast<std::size_t>(element.size() * count);
  if (bytes == 0) return;
  if (is_zero(element)) return zero_in_parallel(pool, memory, bytes);
  std::memcpy(memory, element.data(), element.size());
  repeat_start(memory, element.size(), bytes, [&](void* to, const void* from, std::size_t size) {
    copy_in_parallel(pool, to, from, size);
  });
}

bool is_zero(Span<const std::byte> element) {
  return std::count(element.begin(), element.end(), std::byte{0}) == element.size();
}

void repeat_start(void* memory, std::size_t filled, std::size_t total,
                  FunctionRef<void(void* to, const void* from, std::size_t bytes)> copy) {
  for (; filled < total; filled *= 2) {
    copy(static_cast<std::byte*>(memory) + filled, memory, std::min(filled, total - filled));
  }
}

void write_planes(ThreadPool& pool, std::byte* out, const PlaneLayout& layout, Index first,
                  PlaneWriter write) {
  if (layout.count == 0 || layout.planes == 0) return;
  pool.run_ranges(layout.count, block_elements(layout, pool.size()), [&](Range block, int) {
    write({first + block.begin, first + block.end},
          out + static_cast<std::size_t>(block.begin) * layout.element_bytes, layout.pitch);
  });
}

PlaneLayout staging_layout(const PlaneLayout& whole, std::size_t capacity, int threads) {
  constexpr auto line = static_cast<Index>(cache_line_bytes);
  const auto element_bytes = static_cast<Index>(whole.element_bytes);
  const Index fitting = (static_cast<Index>(capacity) / whole.planes - line) / element_bytes;
  const Index blocks = std::max<Index>(1, fitting / plane_block_multiple);
  // A load ends when its last block does, so give each thread the same number.
  const Index even_blocks = blocks > threads ? blocks - blocks % threads : blocks;

  PlaneLayout load = whole;
  load.count = std::min(whole.count, even_blocks * plane_block_multiple);
  // An odd number of cache lines, or the planes would compete for the same cache sets.
  load.pitch = static_cast<std::size_t>(round_up(load.count * element_bytes, line) | line);
  return load;
}

}  // namespace shardboost
