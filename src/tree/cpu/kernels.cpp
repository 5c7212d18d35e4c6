#include "tree/kernels.hpp"

#include <algorithm>
#include <functional>
#include <utility>
#include <vector>

#include "shardboost/runtime/vector_isa.hpp"
#include "tree/common_bins.hpp"
#include "tree/cpu/fill.hpp"
#include "tree/cpu/router.hpp"
#include "tree/cpu/row_parts.hpp"
#include "tree/cpu/sparse_fill.hpp"
#include "tree/cpu/tile_search.hpp"

namespace shardboost {
namespace cpu {
namespace {

/// One job's rows going into the tiles of one slab. A wide tile is a slab of its own.
struct Fill {
  std::uint32_t job;
  std::uint32_t slab;

  friend bool operator==(const Fill&, const Fill&) = default;
};

struct Task {
  Fill fill;
  std::uint32_t part;
  std::uint32_t parts;
};

/// What one thread has added up of a fill that several share.
struct Share {
  SlabCells cells;
  Fill fill;
};

/// One thread's memory.
struct Workspace {
  /// Threads take tasks in order, so those of one fill come one after another.
  GradientSum* share_of(Fill fill, Index cells) {
    if (shares_used == 0 || shares[shares_used - 1]->fill != fill) {
      if (shares_used == std::ssize(shares))
        shares.push_back(std::make_unique_for_overwrite<Share>());
      Share& share = *shares[shares_used++];
      share.fill = fill;
      std::fill_n(share.cells.data(), cells, 0);
    }
    return shares[shares_used - 1]->cells.data();
  }

  SlabCells built;
  DenseFiller filler;
  TileSearch search;
  std::vector<std::unique_ptr<Share>> shares;
  Index shares_used = 0;
};

class Kernels final : public TreeKernels {
 public:
  Kernels(Stream& stream, const Growth& growth, TileRows rows)
      : stream_(stream),
        rows_(rows),
        workspaces_(std::make_unique_for_overwrite<Workspace[]>(stream.pool().size())),
        sparse_(stream, growth) {}

  void list_rows(const Growth& growth) override { cpu::list_rows(growth, pool()); }

  void route_rows(const Growth& growth, Index /*max_routes*/) override {
    cpu::route_rows(growth, pool());
  }

  bool build_histograms(const Growth& growth, JobBatch batch, bool may_search) override {
    const bool and_search = may_search && !growth.shape.symmetric;
    ThreadPool& threads = pool();
    plan_tasks(growth, batch);
    threads.run(std::ssize(tasks_), [&](Index task, int worker) {
      run(growth, batch, tasks_[task], and_search, workspace(worker));
    });
    threads.run(std::ssize(shared_tiles_), [&](Index task, int worker) {
      const auto [fill, tile] = shared_tiles_[task];
      const GradientSum* cells = add_up_shares(growth, batch, fill, growth.tiles[tile]);
      if (and_search) workspace(worker).search.search(growth, batch, fill.job, tile, cells);
    });
    if (growth.byte_tiles == growth.dense_tiles) return and_search;
    sparse_.fill(growth, batch, threads);
    if (and_search) search_stored(growth, batch, {growth.dense_tiles, growth.byte_tiles}, true);
    return and_search;
  }

  void find_splits(const Growth& growth, JobBatch batch) override {
    if (!growth.shape.symmetric) return search_stored(growth, batch, {0, growth.tile_count}, false);
    ThreadPool& threads = pool();
    std::vector<Range> trees;
    for (Index job = batch.begin; job < batch.end; ++job) {
      const bool starts =
          job == batch.begin || growth.jobs[job].work.tree != growth.jobs[job - 1].work.tree;
      if (starts) trees.push_back({job, job});
      ++trees.back().end;
    }
    threads.run(std::ssize(trees) * growth.tile_count, [&](Index task, int worker) {
      // Wide tiles, which come last, take longest.
      const auto tile = static_cast<std::uint32_t>(growth.tile_count - 1 - task / trees.size());
      workspace(worker).search.sum_gains(growth, batch, trees[task % trees.size()], tile);
    });
  }

 private:
  void search_stored(const Growth& growth, JobBatch batch, Range tiles, bool lack_common_bins) {
    const Index grain =
        divide_up(Index{max_tile_cells} * growth.tile_count, growth.histogram_cells);
    pool().run_ranges(batch.size() * tiles.size(), grain, [&](Range tasks, int worker) {
      for (Index task = tasks.begin; task < tasks.end; ++task) {
        const auto job = static_cast<std::uint32_t>(batch.begin + task / tiles.size());
        const auto tile = static_cast<std::uint32_t>(tiles.begin + task % tiles.size());
        GradientSum* cells = growth.cells(batch.slot(job), growth.tiles[tile]);
        if (lack_common_bins) {
          with_best_isa([&] {
            fill_common_bins<tile_lanes>(growth.tiles[tile], 0,
                                         growth.total_of(growth.jobs[job].built), cells);
          });
        }
        workspace(worker).search.search(growth, batch, job, tile, cells);
      }
    });
  }

  /// Host threads start at once, so the stream's earlier work must be done.
  ThreadPool& pool() {
    stream_.synchronize();
    return stream_.pool();
  }

  Span<Workspace> workspaces() { return {workspaces_.get(), stream_.pool().size()}; }
  Workspace& workspace(int worker) { return workspaces_[worker]; }

  [[nodiscard]] Range tiles_of(const Growth& growth, std::uint32_t slab) const {
    if (slab >= rows_.slabs()) {
      const Index tile = growth.byte_tiles + slab - rows_.slabs();
      return {tile, tile + 1};
    }
    const Stack* stacks = rows_.stacks + Index{slab} * TileRows::stacks_per_slab;
    const Stack& last = stacks[rows_.stacks_in(slab) - 1];
    return {stacks->first_tile, last.first_tile + last.tiles};
  }

  void plan_tasks(const Growth& growth, JobBatch batch) {
    constexpr Index fewest_rows = 4096;  // Worth clearing and adding one more histogram.
    const std::uint32_t slabs = rows_.slabs() + growth.tile_count - growth.byte_tiles;
    const Index rows =
        growth.jobs[batch.end].work.rows_before - growth.jobs[batch.begin].work.rows_before;
    const Index task_rows = rows_per_task(rows * slabs, stream_.pool().size(), fewest_rows);
    tasks_.clear();
    shared_tiles_.clear();
    for (Workspace& space : workspaces()) space.shares_used = 0;
    for (std::uint32_t job = batch.begin; job < batch.end; ++job) {
      const auto parts = static_cast<std::uint32_t>(
          std::max<Index>(1, divide_up(growth.jobs[job].work.rows.count, task_rows)));
      for (std::uint32_t slab = 0; slab < slabs; ++slab) {
        for (std::uint32_t part = 0; part < parts; ++part)
          tasks_.push_back({{job, slab}, part, parts});
        const Range tiles = parts > 1 ? tiles_of(growth, slab) : Range{};
        for (Index tile = tiles.begin; tile < tiles.end; ++tile) {
          shared_tiles_.emplace_back(Fill{job, slab}, tile);
        }
      }
    }
  }

  /// A task that has all of a job's rows searches each tile while it is still in the first cache.
  void run(const Growth& growth, JobBatch batch, const Task& task, bool and_search,
           Workspace& space) {
    const auto [job, slab] = task.fill;
    const RowWork& work = growth.jobs[job].work;
    const Range part = even_part(work.rows.count, task.parts, task.part);
    const Range tiles = tiles_of(growth, slab);
    const Tile& first_tile = growth.tiles[tiles.begin];
    const auto offset = [&](Index tile) {
      return growth.tiles[tile].first_cell - first_tile.first_cell;
    };
    const bool whole = task.parts == 1;
    GradientSum* cells = space.built.data();
    if (!whole) {
      cells =
          space.share_of(task.fill, offset(tiles.end - 1) + growth.tiles[tiles.end - 1].cells());
    } else if (batch.keep || !and_search) {
      cells = growth.cells(batch.slot(job), first_tile);
    }
    const auto filled = [&](std::uint32_t tile) {
      if (whole && and_search) space.search.search(growth, batch, job, tile, cells + offset(tile));
    };

    const NodeRows node{{growth.row_list + work.rows.begin + part.begin, part.size()},
                        growth.gradients + work.tree * growth.pitch};
    if (slab < rows_.slabs()) {
      return space.filler.fill_slab(growth.tiles, rows_, slab, node, {cells, whole}, filled);
    }
    fill_wide_tile(growth, first_tile, node, {cells, whole});
    filled(static_cast<std::uint32_t>(tiles.begin));
  }

  /// Returns the tile in its job's slot.
  const GradientSum* add_up_shares(const Growth& growth, JobBatch batch, Fill fill,
                                   const Tile& tile) {
    const Index offset =
        tile.first_cell - growth.tiles[tiles_of(growth, fill.slab).begin].first_cell;
    GradientSum* sums = growth.cells(batch.slot(fill.job), tile);
    std::fill_n(sums, tile.cells(), 0);
    for (const Workspace& space : workspaces()) {
      for (const auto& share : Span(space.shares.data(), space.shares_used)) {
        if (share->fill != fill) continue;
        with_best_isa([&] {
          std::transform(sums, sums + tile.cells(), share->cells.data() + offset, sums,
                         std::plus());
        });
      }
    }
    return sums;
  }

  Stream& stream_;
  TileRows rows_;
  std::unique_ptr<Workspace[]> workspaces_;
  SparseFiller sparse_;
  std::vector<Task> tasks_;
  /// The tiles of fills that have several parts.
  std::vector<std::pair<Fill, std::uint32_t>> shared_tiles_;
};

}  // namespace
}  // namespace cpu

std::unique_ptr<TreeKernels> make_cpu_kernels(Stream& stream, const Growth& growth, TileRows rows) {
  return std::make_unique<cpu::Kernels>(stream, growth, rows);
}

}  // namespace shardboost
