#pragma once

#include <algorithm>
#include <atomic>
#include <cstdint>
#include <vector>

#include "shardboost/runtime/grid.hpp"
#include "shardboost/runtime/thread_pool.hpp"
#include "shardboost/runtime/vector_isa.hpp"

// Tells the vectoriser that the iterations of the next loop do not depend on each other.
#if defined(__clang__)
#define SB_INDEPENDENT_LOOP
#else
#define SB_INDEPENDENT_LOOP _Pragma("GCC ivdep")
#endif

namespace shardboost::detail {

struct CpuLaunch {
  static constexpr bool is_gpu = false;

  template <class Kernel>
  static void for_each(ThreadPool& pool, Grid grid, const Kernel& kernel) {
    run(pool, grid, [&](Index batch, Range range) {
      const auto step = kernel(batch);
      SB_INDEPENDENT_LOOP
      for (Index index = range.begin; index < range.end; ++index) step(index);
    });
  }

  template <class Total, class Kernel>
  static void reduce_each(ThreadPool& pool, Grid grid, const Kernel& kernel,
                          std::uint64_t* results) {
    run(pool, grid, [&](Index batch, Range range) {
      const auto step = kernel(batch);
      Total total;
      // Among several words the data may pick, as in a histogram, and then steps are not
      // independent.
      if constexpr (Total::count > 1) {
        for (Index index = range.begin; index < range.end; ++index) step(index, total);
      } else {
        SB_INDEPENDENT_LOOP
        for (Index index = range.begin; index < range.end; ++index) step(index, total);
      }
      merge(total, results + batch * Total::count);
    });
  }

  template <class T, class Kernel, class Combine>
  static std::vector<Partial<T>> fold(ThreadPool& pool, Grid grid, const Kernel& kernel,
                                      const Combine& combine) {
    const Index parts = divide_up(grid.count, grid.grain);
    std::vector<Partial<T>> partials(static_cast<std::size_t>(grid.batches * parts));
    run(pool, grid, [&](Index batch, Range range) {
      const auto step = kernel(batch);
      T value = step(range.begin);
      for (Index index = range.begin + 1; index < range.end; ++index) {
        value = combine(value, static_cast<T>(step(index)));
      }
      partials[static_cast<std::size_t>(batch * parts + range.begin / grid.grain)].value = value;
    });
    return partials;
  }

  template <class Kernel>
  static void scan(ThreadPool& /*pool*/, const Kernel& kernel) {
    std::uint64_t sum = 0;
    const Index count = kernel.count();
    for (Index index = 0; index < count; ++index) {
      const std::uint64_t weight = kernel.weigh(index);
      kernel.place(index, weight, sum);
      sum += weight;
    }
    kernel.finish(sum);
  }

 private:
  template <class Body>
  static void run(ThreadPool& pool, Grid grid, const Body& body) {
    const Index count = grid.count;
    const Index grain = grid.grain;
    const Index parts = divide_up(count, grain);
    const auto run_tasks = [&](Range tasks, int /*worker*/) {
      for (Index task = tasks.begin; task < tasks.end; ++task) {
        const Index begin = task % parts * grain;
        with_best_isa([&] { body(task / parts, Range{begin, std::min(count, begin + grain)}); },
                      grid.widest_isa);
      }
    };
    if (grid.batches == 1 && parts > 1 && parts == pool.size()) {
      pool.run_shares([&](Index share) { run_tasks({share, share + 1}, 0); });
    } else {
      pool.run_ranges(grid.batches * parts, std::max<Index>(1, grain / count), run_tasks);
    }
  }

  template <class Total>
  static void merge(Total total, std::uint64_t* results) {
    for (int word = 0; word < Total::count; ++word) {
      const std::atomic_ref<std::uint64_t> result(results[word]);
      const std::uint64_t value = total.words[word];
      std::uint64_t seen = result.load(std::memory_order_relaxed);
      while (value != 0 && !result.compare_exchange_weak(seen, Total::combine(seen, value),
                                                         std::memory_order_relaxed)) {
      }
    }
  }
};

}  // namespace shardboost::detail
