#include "tree/cpu/sparse_fill.hpp"

#include <algorithm>

namespace shardboost::cpu {
namespace {

/// Takes its own copy of `growth`, which no store can change.
void add_entries(const Growth growth, NodeRows node, GradientSum* cells) {
  const Span<const std::uint32_t> rows = node.rows;
  const GradientSum* gradients = node.gradients;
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

SparseFiller::SparseFiller(Stream& stream, const Growth& growth)
    : bytes_(stream), rooms_(stream.pool().size()) {
  const SparseBins& sparse = growth.sparse;
  if (sparse.bundle_count == 0) return;
  for (std::uint32_t bundle = 0; bundle < sparse.bundle_count; ++bundle) {
    const std::uint32_t number = bundle / tile_lanes;
    if (number == tiles_.size()) {
      Tile& tile = tiles_.emplace_back();
      tile.first_cell = number % TileRows::stacks_per_slab * max_tile_cells;
      tile.height = bins_in_a_byte;
      stacks_.push_back({number, 1, tile.height});
    }
    tiles_.back().planes[tiles_.back().used_lanes++] = bundle;
  }
  bytes_ = Buffer<std::uint8_t>(stream, growth.rows * TileRows::row_bytes(std::ssize(tiles_)));
  rows_ = {bytes_.data(), growth.rows, stacks_.data(), static_cast<std::uint32_t>(stacks_.size())};
  pack_tile_rows(stream, {sparse.bundles, sparse.pitch}, tiles_.data(), rows_);

  code_cells_.resize(tiles_.size());
  for (std::uint32_t feature = 0; feature < sparse.columns.size(); ++feature) {
    const SparseColumn& column = sparse.columns[feature];
    const auto bundle = static_cast<std::uint32_t>(column.first / sparse.pitch);
    for (std::uint32_t k = 0; k < column.codes; ++k) {
      code_cells_[bundle / tile_lanes].push_back(
          {tiles_[bundle / tile_lanes].first_cell + (column.first_code + k) * tile_lanes +
               bundle % tile_lanes,
           growth.cell_of(Entry::of(feature, column.first_bin + k)) - growth.dense_cells});
    }
  }
}

void SparseFiller::add_bundles(NodeRows node, int worker, GradientSum* cells) {
  for (std::uint32_t slab = 0; slab < rows_.slabs(); ++slab) {
    if (!rooms_[worker]) rooms_[worker] = std::make_unique_for_overwrite<Room>();
    Room& room = *rooms_[worker];
    room.filler.fill_slab(tiles_.data(), rows_, slab, node, {room.slab.data(), true},
                          [&](std::uint32_t tile) {
                            for (const CodeCell cell : code_cells_[tile])
                              cells[cell.to] = room.slab[cell.from];
                          });
  }
}

void SparseFiller::fill(const Growth& growth, JobBatch batch, ThreadPool& pool) {
  const Index cells = growth.byte_cells - growth.dense_cells;
  const Index rows =
      growth.jobs[batch.end].work.rows_before - growth.jobs[batch.begin].work.rows_before;
  // A part must have enough entries to be worth clearing and merging one more histogram.
  const Index entries =
      1 + growth.sparse.starts[growth.rows] + growth.sparse.bundle_count * growth.rows;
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
  pool.run(std::ssize(parts_), [&](Index task, int worker) {
    const Part& part = parts_[task];
    const RowWork& work = growth.jobs[part.job].work;
    GradientSum* own = part.spare < 0 ? stored(part) : &spare_[part.spare * cells];
    std::fill_n(own, cells, 0);
    const NodeRows node{{growth.row_list + work.rows.begin + part.rows.begin, part.rows.size()},
                        growth.gradients + work.tree * growth.pitch};
    add_bundles(node, worker, own);
    if (growth.sparse.entries != nullptr) add_entries(growth, node, own);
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
