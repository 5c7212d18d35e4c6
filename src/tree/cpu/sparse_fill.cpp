#include "tree/cpu/sparse_fill.hpp"

#include <algorithm>

namespace shardboost::cpu {
namespace {

/// Takes its own copy of `growth`, which no store can change.
void add_entries(const Growth growth, Span<const std::uint32_t> rows, const GradientSum* gradients,
                 GradientSum* cells) {
  constexpr Index ahead = 4;
  constexpr Index line_entries = 16;
  const Index* starts = growth.sparse.starts;
  const std::uint32_t* entries = growth.sparse.entries;
  const auto row_at = [&](Index k) { return rows[std::min(k, rows.size() - 1)]; };
  for (Index k = 0; k < rows.size(); ++k) {
    __builtin_prefetch(starts + row_at(k + 3 * ahead));
    __builtin_prefetch(gradients + row_at(k + 3 * ahead));
    const std::uint32_t* later = entries + starts[row_at(k + ahead)];
    for (Index line = 0; line < 3; ++line) __builtin_prefetch(later + line * line_entries);

    const GradientSum gradient = gradients[rows[k]];
    const std::uint32_t* end = entries + starts[rows[k] + 1];
    for (const std::uint32_t* entry = entries + starts[rows[k]]; entry < end; ++entry) {
      cells[growth.cell_of(*entry) - growth.dense_cells] += gradient;
    }
  }
}

}  // namespace

void SparseFiller::fill(const Growth& growth, JobBatch batch, ThreadPool& pool) {
  const Index cells = growth.byte_cells - growth.dense_cells;
  const Index rows =
      growth.jobs[batch.end].work.rows_before - growth.jobs[batch.begin].work.rows_before;
  // A part must have enough entries to be worth clearing and merging one more histogram.
  const Index entries = std::max<Index>(1, growth.sparse.starts[growth.rows]);
  const Index part_rows =
      std::max({Index{512}, cells * growth.rows / entries, divide_up(rows, pool.size())});
  parts_.clear();
  Index spares = 0;
  for (std::uint32_t job = batch.begin; job < batch.end; ++job) {
    const Index count = growth.jobs[job].work.rows.count;
    const Index parts = std::max<Index>(1, divide_up(count, part_rows));
    for (Index part = 0; part < parts; ++part) {
      parts_.push_back({job, even_part(count, parts, part), part == 0 ? -1 : spares++});
    }
  }
  if (std::ssize(spare_) < spares * cells) spare_.resize(spares * cells);
  const auto stored = [&](const Part& part) {
    return growth.cells(batch.slot(part.job), growth.tiles[growth.dense_tiles]);
  };

  std::ranges::sort(parts_, std::greater(), [](const Part& part) { return part.rows.size(); });
  pool.run(std::ssize(parts_), [&](Index task, int /*worker*/) {
    const Part& part = parts_[task];
    const RowWork& work = growth.jobs[part.job].work;
    GradientSum* own = part.spare < 0 ? stored(part) : &spare_[part.spare * cells];
    std::fill_n(own, cells, 0);
    add_entries(growth, {growth.row_list + work.rows.begin + part.rows.begin, part.rows.size()},
                growth.gradients + work.tree * growth.pitch, own);
  });
  if (spares == 0) return;
  pool.run_ranges(cells, max_tile_cells, [&](Range range, int /*worker*/) {
    for (const Part& part : parts_) {
      if (part.spare < 0) continue;
      const GradientSum* more = &spare_[part.spare * cells];
      GradientSum* sums = stored(part);
      for (Index cell = range.begin; cell < range.end; ++cell) sums[cell] += more[cell];
    }
  });
}

}  // namespace shardboost::cpu
