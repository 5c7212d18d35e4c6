#include "tree/kernels.hpp"

#include <algorithm>
#include <array>
#include <mutex>
#include <vector>

#include "shardboost/runtime/vector_isa.hpp"
#include "tree/cpu/fill.hpp"
#include "tree/cpu/router.hpp"
#include "tree/cpu/row_parts.hpp"
#include "tree/cpu/search.hpp"

namespace shardboost {
namespace cpu {
namespace {

/// One thread's memory.
struct alignas(64) Workspace {
  GradientSum built[TileRows::tiles_per_slab * max_tile_cells];
  GradientSum derived[max_tile_cells];
  GradientSum gathered[RowBlock::capacity];
  SplitSearch search;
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

/// `out` may be `a`.
template <class Operation>
void combine(const GradientSum* a, const GradientSum* b, Index cells, GradientSum* out) {
  with_best_isa([&] { std::transform(a, a + cells, b, out, Operation()); });
}

class Kernels final : public TreeKernels {
 public:
  Kernels(Stream& stream, TileRows rows)
      : stream_(stream), rows_(rows), workspaces_(static_cast<std::size_t>(stream.pool().size())) {}

  void list_rows(const Growth& growth) override { cpu::list_rows(growth, pool()); }

  void route_rows(const Growth& growth, Index /*max_routes*/) override {
    cpu::route_rows(growth, pool());
  }

  bool build_histograms(const Growth& growth, JobBatch batch, bool may_search) override {
    ThreadPool& threads = pool();
    plan_tasks(growth, batch);
    threads.run(std::ssize(tasks_), [&](Index task, int worker) {
      run(growth, batch, tasks_[task], may_search, workspace(worker));
    });
    return may_search;
  }

  void find_splits(const Growth& growth, JobBatch batch) override {
    pool().run(Index{batch.size()} * growth.tile_count, [&](Index task, int worker) {
      const auto job = static_cast<std::uint32_t>(batch.begin + task / growth.tile_count);
      const auto tile = static_cast<std::uint32_t>(task % growth.tile_count);
      search(growth, batch, job, tile, growth.cells(batch.slot(job), growth.tiles[tile]),
             workspace(worker));
    });
  }

 private:
  /// Host threads start at once, so the stream's earlier work must be done.
  ThreadPool& pool() {
    stream_.synchronize();
    return stream_.pool();
  }

  Workspace& workspace(int worker) {
    if (!workspaces_[worker]) workspaces_[worker] = std::make_unique_for_overwrite<Workspace>();
    return *workspaces_[worker];
  }

  [[nodiscard]] Range tiles_of(std::uint32_t slab) const {
    if (slab >= rows_.slabs()) {
      const Index tile = rows_.tiles + slab - rows_.slabs();
      return {tile, tile + 1};
    }
    const Index first = Index{slab} * TileRows::tiles_per_slab;
    return {first, first + rows_.tiles_in(slab)};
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
    const Range tiles = tiles_of(task.slab);
    const Tile& first_tile = growth.tiles[tiles.begin];
    GradientSum* stored = growth.cells(batch.slot(task.job), first_tile);
    const bool whole = task.parts == 1;
    GradientSum* slab = whole && (batch.keep || !and_search) ? stored : space.built;
    const auto offset = [&](Index tile) {
      return growth.tiles[tile].first_cell - first_tile.first_cell;
    };

    Index first = part.begin;
    do {
      const RowBlock block{.rows = growth.row_list + work.rows.begin + first,
                           .count = std::min(RowBlock::capacity, part.end - first),
                           .listed = part.end - first,
                           .gradients = growth.gradients + work.tree * growth.pitch,
                           .gathered = space.gathered};
      for (auto tile = static_cast<std::uint32_t>(tiles.begin); tile < tiles.end; ++tile) {
        const Tile& layout = growth.tiles[tile];
        GradientSum* cells = slab + offset(tile);
        if (first == part.begin) std::fill_n(cells, layout.cells(), 0);
        if (tile < growth.byte_tiles) {
          add_to_byte_tile(block, tile == tiles.begin, rows_.first_row(tile), rows_.stride(tile),
                           layout.used_lanes, cells);
        } else {
          add_to_wide_tile(block, growth.bins, layout.planes[0], cells);
        }
        if (whole && and_search && block.count == block.listed) {
          search(growth, batch, task.job, tile, cells, space);
        }
      }
      first += block.count;
    } while (first < part.end);

    const Index cells = offset(tiles.end - 1) + growth.tiles[tiles.end - 1].cells();
    if (whole || !merge(task, slab, cells, stored) || !and_search) return;
    for (auto tile = static_cast<std::uint32_t>(tiles.begin); tile < tiles.end; ++tile) {
      search(growth, batch, task.job, tile, stored + offset(tile), space);
    }
  }

  /// Adds a part to its job's histogram, and returns whether that is now complete.
  bool merge(const Task& task, const GradientSum* part, Index cells, GradientSum* stored) {
    const std::scoped_lock lock(merge_locks_[task.counter % merge_locks_.size()]);
    std::uint32_t& done = parts_done_[task.counter];
    if (done == 0) {
      std::copy_n(part, cells, stored);
    } else {
      combine<std::plus<>>(stored, part, cells, stored);
    }
    return ++done == task.parts;
  }

  static void search(const Growth& growth, JobBatch batch, std::uint32_t job_index,
                     std::uint32_t tile, const GradientSum* built, Workspace& space) {
    const HistogramJob& job = growth.jobs[job_index];
    const TreeRules& rules = growth.rules[job.work.tree];
    if (rules.needs_search(growth.nodes[job.built].sum)) {
      space.search.search(growth, job.built, tile, built, batch.slot(job_index));
    }
    if (job.derived == no_node || !rules.needs_search(growth.nodes[job.derived].sum)) return;
    GradientSum* parent = growth.cells(job.parent_slot, growth.tiles[tile]);
    GradientSum* derived = batch.keep ? parent : space.derived;
    combine<std::minus<>>(parent, built, growth.tiles[tile].cells(), derived);
    space.search.search(growth, job.derived, tile, derived, job.parent_slot);
  }

  Stream& stream_;
  TileRows rows_;
  std::vector<std::unique_ptr<Workspace>> workspaces_;
  std::vector<Task> tasks_;
  std::vector<std::uint32_t> parts_done_;
  std::array<std::mutex, 64> merge_locks_;
};

}  // namespace
}  // namespace cpu

std::unique_ptr<TreeKernels> make_cpu_kernels(Stream& stream, TileRows rows) {
  return std::make_unique<cpu::Kernels>(stream, rows);
}

}  // namespace shardboost
