#include "tree/kernels.hpp"

#include <algorithm>
#include <array>
#include <functional>
#include <mutex>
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

/// One thread's memory.
struct alignas(64) Workspace {
  GradientSum built[TileRows::stacks_per_slab * max_tile_cells];
  DenseFiller filler;
  TileSearch search;
};

/// Part of one job's rows, for the tiles of one slab. A wide tile is a slab of its own.
struct Task {
  std::uint32_t job;
  std::uint32_t slab;
  std::uint32_t part;
  std::uint32_t parts;
  /// If there are several parts, the count of those that are done.
  std::uint32_t counter;
};

class Kernels final : public TreeKernels {
 public:
  Kernels(Stream& stream, const Growth& growth, TileRows rows)
      : stream_(stream),
        rows_(rows),
        workspaces_(static_cast<std::size_t>(stream.pool().size())),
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
      workspace(worker).search.sum_gains(growth, batch, trees[task % trees.size()],
                                         static_cast<std::uint32_t>(task / trees.size()));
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

  Workspace& workspace(int worker) {
    if (!workspaces_[worker]) workspaces_[worker] = std::make_unique_for_overwrite<Workspace>();
    return *workspaces_[worker];
  }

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
    constexpr Index fewest_rows = 4096;  // Worth clearing and merging one more histogram.
    const std::uint32_t slabs = rows_.slabs() + growth.tile_count - growth.byte_tiles;
    const Index rows =
        growth.jobs[batch.end].work.rows_before - growth.jobs[batch.begin].work.rows_before;
    const Index task_rows = rows_per_task(rows * slabs, stream_.pool().size(), fewest_rows);
    tasks_.clear();
    parts_done_.clear();
    for (std::uint32_t job = batch.begin; job < batch.end; ++job) {
      const auto parts = static_cast<std::uint32_t>(
          std::max<Index>(1, divide_up(growth.jobs[job].work.rows.count, task_rows)));
      for (std::uint32_t slab = 0; slab < slabs; ++slab) {
        const auto counter = static_cast<std::uint32_t>(parts_done_.size());
        if (parts > 1) parts_done_.push_back(0);
        for (std::uint32_t part = 0; part < parts; ++part) {
          tasks_.push_back({job, slab, part, parts, counter});
        }
      }
    }
  }

  /// A task that has all of a job's rows searches each tile while it is still in the first cache.
  void run(const Growth& growth, JobBatch batch, const Task& task, bool and_search,
           Workspace& space) {
    const RowWork& work = growth.jobs[task.job].work;
    const Range part = even_part(work.rows.count, task.parts, task.part);
    const Range tiles = tiles_of(growth, task.slab);
    const Tile& first_tile = growth.tiles[tiles.begin];
    GradientSum* stored = growth.cells(batch.slot(task.job), first_tile);
    const bool whole = task.parts == 1;
    GradientSum* slab = whole && (batch.keep || !and_search) ? stored : space.built;
    const auto offset = [&](Index tile) {
      return growth.tiles[tile].first_cell - first_tile.first_cell;
    };
    const auto search = [&](std::uint32_t tile, const GradientSum* cells) {
      if (and_search) space.search.search(growth, batch, task.job, tile, cells + offset(tile));
    };
    const auto filled = [&](std::uint32_t tile) {
      if (whole) search(tile, slab);
    };

    const NodeRows node{{growth.row_list + work.rows.begin + part.begin, part.size()},
                        growth.gradients + work.tree * growth.pitch};
    if (task.slab < rows_.slabs()) {
      space.filler.fill_slab(growth.tiles, rows_, task.slab, node, slab, filled);
    } else {
      fill_wide_tile(growth, first_tile, node, slab);
      filled(static_cast<std::uint32_t>(tiles.begin));
    }
    const Index cells = offset(tiles.end - 1) + growth.tiles[tiles.end - 1].cells();
    if (whole || !merge(task, slab, cells, stored)) return;
    for (auto tile = static_cast<std::uint32_t>(tiles.begin); tile < tiles.end; ++tile)
      search(tile, stored);
  }

  /// Adds a part to its job's histogram, and returns whether that is now complete.
  bool merge(const Task& task, const GradientSum* part, Index cells, GradientSum* stored) {
    const std::scoped_lock lock(merge_locks_[task.counter % merge_locks_.size()]);
    std::uint32_t& done = parts_done_[task.counter];
    if (done == 0) {
      std::copy_n(part, cells, stored);
    } else {
      with_best_isa([&] { std::transform(stored, stored + cells, part, stored, std::plus()); });
    }
    return ++done == task.parts;
  }

  Stream& stream_;
  TileRows rows_;
  std::vector<std::unique_ptr<Workspace>> workspaces_;
  SparseFiller sparse_;
  std::vector<Task> tasks_;
  std::vector<std::uint32_t> parts_done_;
  std::array<std::mutex, 64> merge_locks_;
};

}  // namespace
}  // namespace cpu

std::unique_ptr<TreeKernels> make_cpu_kernels(Stream& stream, const Growth& growth, TileRows rows) {
  return std::make_unique<cpu::Kernels>(stream, growth, rows);
}

}  // namespace shardboost
