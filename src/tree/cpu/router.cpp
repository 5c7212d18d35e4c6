#include "tree/cpu/router.hpp"

#include <algorithm>
#include <array>
#include <atomic>
#include <numeric>

#include "shardboost/runtime/vector_isa.hpp"
#include "tree/cpu/row_parts.hpp"

#ifdef __x86_64__
#include <immintrin.h>
#endif

namespace shardboost::cpu {
namespace {

constexpr Index block_rows = 4096;
constexpr Index vector_rows = 16;

/// A block's rows, sorted into two lists.
struct Sides {
  std::uint32_t left[block_rows + vector_rows];
  std::uint32_t right[block_rows + vector_rows];
  std::uint32_t left_count;
  std::uint32_t right_count;

  /// Claims room for them at the two ends of `run`. The order of rows changes no sum.
  void move_to(std::uint32_t* list, RowRun run, std::uint64_t& counts) const {
    const std::uint64_t before = std::atomic_ref(counts).fetch_add(
        RouteCounts::pack(left_count, right_count), std::memory_order_relaxed);
    std::uint32_t* front = list + run.begin;
    std::copy_n(left, left_count, front + RouteCounts::left(before));
    std::copy_n(right, right_count, front + run.count - RouteCounts::right(before) - right_count);
  }
};

#ifdef __x86_64__
SB_TARGET_AVX512 void separate_with_avx512(const std::uint32_t* rows, const std::uint8_t* goes_left,
                                           Index count, Sides& sides) {
  std::uint32_t lefts = 0;
  std::uint32_t rights = 0;
  for (Index first = 0; first < count; first += vector_rows) {
    const auto valid = static_cast<__mmask16>((1U << std::min(count - first, vector_rows)) - 1);
    const __m512i some = _mm512_maskz_loadu_epi32(valid, rows + first);
    const __m128i flags = _mm_maskz_loadu_epi8(valid, goes_left + first);
    const __mmask16 left = _mm_test_epi8_mask(flags, flags);
    const auto right = static_cast<__mmask16>(valid & ~left);
    _mm512_storeu_si512(sides.left + lefts, _mm512_maskz_compress_epi32(left, some));
    _mm512_storeu_si512(sides.right + rights, _mm512_maskz_compress_epi32(right, some));
    lefts += __builtin_popcount(left);
    rights += __builtin_popcount(right);
  }
  sides.left_count = lefts;
  sides.right_count = rights;
}
#endif

void separate(const std::uint32_t* rows, const std::uint8_t* goes_left, Index count, Sides& sides) {
#ifdef __x86_64__
  if (vector_isa() == VectorIsa::avx512) return separate_with_avx512(rows, goes_left, count, sides);
#endif
  std::uint32_t lefts = 0;
  for (Index k = 0; k < count; ++k) {
    sides.left[lefts] = sides.right[k - lefts] = rows[k];
    lefts += goes_left[k];
  }
  sides.left_count = lefts;
  sides.right_count = static_cast<std::uint32_t>(count) - lefts;
}

/// A pass of its own, in which no load waits for another, so that many cache misses overlap.
template <class Test>
void test_rows(const std::uint32_t* rows, Index count, const std::uint8_t* plane, const Test test,
               std::uint8_t* __restrict goes_left) {
  constexpr Index ahead = 96;
  constexpr Index far_apart = 16;
  Index k = 0;
  // The hardware follows rows that lie close together by itself.
  if (plane != nullptr && rows[count - 1] - rows[0] > far_apart * count) {
    for (; k < count - ahead; ++k) {
      __builtin_prefetch(plane + rows[k + ahead], 0, 2);
      goes_left[k] = test(rows[k]) ? 1 : 0;
    }
  }
  for (; k < count; ++k) goes_left[k] = test(rows[k]) ? 1 : 0;
}

/// Sorts from 1 to `block_rows` rows by a branch.
void divide(const BinnedForest& forest, Branch branch, const std::uint32_t* rows, Index count,
            Sides& sides) {
  std::uint8_t goes_left[block_rows];
  const auto by = [&](const std::uint8_t* plane, const auto& test) {
    test_rows(rows, count, plane, test, goes_left);
  };
  if (branch.flags == 0) {
    const std::uint8_t* plane = forest.bins.plane(branch.plane);
    by(plane, [plane, branch](Index row) { return branch.has_in_range(plane[row]); });
  } else if (branch.flags != Branch::sparse_flag) {
    by(forest.bins.plane(branch.plane),
       [forest, branch](Index row) { return forest.goes_left(branch, row); });
  } else if (const SparseColumn column = forest.sparse.columns[branch.plane]; column.bundled) {
    std::array<bool, bins_in_a_byte> left;
    left.fill(branch.has_in_range(column.common_bin));
    for (int k = 0; k < column.codes; ++k)
      left[column.first_code + k] = branch.has_in_range(column.first_bin + k);
    const std::uint8_t* codes = forest.sparse.bundles + column.first;
    by(codes, [codes, &left](Index row) { return left[codes[row]]; });
  } else {
    by(nullptr, [sparse = forest.sparse, branch](Index row) {
      return branch.has_in_range(sparse.bin(branch.plane, row));
    });
  }
  separate(rows, goes_left, count, sides);
}

/// Takes rows from a node down to their leaves, and reorders them on the way.
void add_leaves_below(const BinnedForest& forest, std::uint32_t node, Span<std::uint32_t> rows,
                      Sides& sides, float* margins) {
  if (rows.empty()) return;
  const Branch branch = forest.branches[node];
  if (branch.left == node) {
    for (const std::uint32_t row : rows) margins[row] += branch.value();
    return;
  }
  divide(forest, branch, rows.data(), rows.size(), sides);
  const Index lefts = sides.left_count;
  std::copy_n(sides.right, sides.right_count, std::copy_n(sides.left, lefts, rows.data()));
  add_leaves_below(forest, branch.left, rows.subspan(0, lefts), sides, margins);
  add_leaves_below(forest, branch.left + 1, rows.subspan(lefts, rows.size() - lefts), sides,
                   margins);
}

void route(const Growth& growth, std::uint32_t index, Range part) {
  const Route& route = growth.routes[index];
  Sides sides;
  for (Index first = part.begin; first < part.end; first += block_rows) {
    const std::uint32_t* rows = growth.row_list + route.work.rows.begin + first;
    const Index count = std::min(block_rows, part.end - first);
    divide(growth.forest(), route.branch, rows, count, sides);
    sides.move_to(growth.next_row_list, route.work.rows, growth.route_counts[index]);
  }
}

void list(const Growth& growth, Index tree, Range part) {
  const RowRun run{static_cast<std::uint32_t>(tree * growth.rows),
                   static_cast<std::uint32_t>(growth.rows)};
  std::uint32_t rows[block_rows];
  std::uint8_t sampled[block_rows];
  Sides sides;
  for (Index first = part.begin; first < part.end; first += block_rows) {
    const Index count = std::min(block_rows, part.end - first);
    with_best_isa([&rows, &sampled, first, count,
                   gradients = growth.gradients + tree * growth.pitch + first] {
      const Index end = count;
      const GradientSum* __restrict in = gradients;
      std::uint8_t* __restrict flags = sampled;
      for (Index k = 0; k < end; ++k) flags[k] = in[k] != 0 ? 1 : 0;
      std::iota(rows, rows + end, static_cast<std::uint32_t>(first));
    });
    separate(rows, sampled, count, sides);
    sides.right_count = 0;
    sides.move_to(growth.next_row_list, run, growth.listed_rows[tree]);
  }
}

}  // namespace

void list_rows(const Growth& growth, ThreadPool& pool) {
  const Index parts =
      divide_up(growth.rows, rows_per_task(growth.trees * growth.rows, pool.size(), block_rows));
  pool.run(growth.trees * parts, [&](Index task, int /*worker*/) {
    list(growth, task / parts, even_part(growth.rows, parts, task % parts));
  });
}

void route_to_leaves(Stream& stream, const Walk& walk) {
  stream.synchronize();
  stream.pool().run_ranges(walk.rows, block_rows, [&](Range block, int /*worker*/) {
    std::uint32_t rows[block_rows];
    Sides sides;
    for (Index tree = 0; tree < walk.outputs; ++tree) {
      std::iota(rows, rows + block.size(), static_cast<std::uint32_t>(block.begin));
      add_leaves_below(walk.forest, walk.trees[tree].root, {rows, block.size()}, sides,
                       walk.margins + tree * walk.pitch);
    }
  });
}

void route_rows(const Growth& growth, ThreadPool& pool) {
  const std::uint32_t routes = growth.level->routes;
  const Index total_rows = growth.routes[routes].work.rows_before;
  const Index task_rows = rows_per_task(total_rows, pool.size(), block_rows);
  // Tasks are equal runs of all the routes' rows, so one may take many small nodes.
  pool.run_ranges(total_rows, task_rows, [&](Range task, int /*worker*/) {
    const Route* after = std::upper_bound(
        growth.routes, growth.routes + routes, task.begin,
        [](Index row, const Route& other) { return row < other.work.rows_before; });
    for (auto index = static_cast<std::uint32_t>(after - growth.routes - 1);
         index < routes && growth.routes[index].work.rows_before < task.end; ++index) {
      const RowWork& work = growth.routes[index].work;
      route(growth, index,
            {std::max<Index>(task.begin - work.rows_before, 0),
             std::min<Index>(task.end - work.rows_before, work.rows.count)});
    }
  });
}

}  // namespace shardboost::cpu
