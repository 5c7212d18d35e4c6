#include "model/device_walk.hpp"

#include <algorithm>
#include <memory>

#include "shardboost/runtime/launch.hpp"

namespace shardboost {
namespace {

/// The job's trees and one block of its rows, in the device's memory.
class Blocks {
 public:
  Blocks(const ShardJob& job, const BinnedTrees& trees, Index result_bytes_per_row)
      : job_(job),
        rows_(rows_for(job, trees.map.planes + result_bytes_per_row)),
        branches_(job.stream, trees.branches),
        sets_(job.stream, trees.sets),
        entries_(job.stream, trees.entries),
        matrix_(job.stream, trees.map, rows_) {}

  [[nodiscard]] Index rows() const { return rows_; }
  [[nodiscard]] BinnedForest forest() const {
    return {matrix_.planes(), branches_.data(), sets_.data()};
  }
  [[nodiscard]] const TreeEntry* trees() const { return entries_.data() + job_.trees.begin; }

  /// `launch` queues a block's work, `fetch` waits for its results, and `finish` uses them. Each
  /// comes where the device has something else to do: a block is binned during the work on the one
  /// before it, and travels while the one before that is finished.
  void run(const Binner& binner, FunctionRef<void(Range)> launch, FunctionRef<void(Range)> fetch,
           FunctionRef<void(Range)> finish) {
    const Index count = divide_up(job_.rows.size(), rows_);
    const auto on_block = [&](Index block, FunctionRef<void(Range)> action) {
      if (block < 0 || block >= count) return;
      const Index first = job_.rows.begin + block * rows_;
      action({first, std::min(job_.rows.end, first + rows_)});
    };
    for (Index block = 0; block < count + 2; ++block) {
      job_.step();
      on_block(block, [&](Range rows) { matrix_.fill(0, binner, rows); });
      on_block(block - 2, finish);
      on_block(block - 1, fetch);
      on_block(block, launch);
    }
  }

 private:
  static Index rows_for(const ShardJob& job, Index row_bytes) {
    // A block that fits one pinned buffer never waits for the kernel before it. But a GPU needs
    // many rows to be busy, and a block must end soon for Ctrl-C to be seen.
    constexpr Index best_bytes = Index{15} << 20;
    constexpr Index most_bytes = Index{128} << 20;
    constexpr Index busy_rows = 1 << 15;
    const Index most_leaves = Index{1} << (job.stream.device().is_gpu() ? 32 : 24);
    const Index rows =
        std::min({std::max(best_bytes / row_bytes, busy_rows), most_bytes / row_bytes,
                  most_leaves / std::max<Index>(1, job.trees.size())});
    return std::min(job.rows.size(), std::max<Index>(64, rows));
  }

  const ShardJob& job_;
  Index rows_;
  Buffer<Branch> branches_;
  Buffer<std::uint32_t> sets_;
  Buffer<TreeEntry> entries_;
  BinnedMatrix matrix_;
};

/// A block's results fill too few huge pages for all threads to have their own, and threads that
/// first touch the same one queue for it. So each page is touched beforehand.
template <class T>
void touch_pages(const ShardJob& job, T* out, Index per_row) {
  constexpr Index page = 4096 / sizeof(T);
  T* const own = out + job.rows.begin * per_row;
  job.stream.pool().run_ranges(job.rows.size() * per_row, 512 * page, [&](Range part, int worker) {
    if (worker == 0) job.step();
    for (Index place = part.begin; place < part.end; place += page) own[place] = 0;
  });
}

struct FindLeaves {
  BinnedForest forest;
  const TreeEntry* trees;
  Index tree_count;
  std::int32_t* leaves;

  SB_HOST_DEVICE auto operator()(Index /*batch*/) const {
    return [*this](Index cell) {
      const Index row = cell / tree_count;
      const std::uint32_t root = trees[cell % tree_count].root;
      std::uint32_t node = root;
      while (forest.branches[node].left != node) {
        const Branch branch = forest.branches[node];
        node = branch.left + (forest.goes_left(branch, row) ? 0 : 1);
      }
      leaves[cell] = static_cast<std::int32_t>(node - root);
    };
  }
};

}  // namespace

void predict_on_device(const ShardJob& job, const BinnedTrees& trees, const Binner& binner,
                       const PredictionWriter& writer) {
  Stream& stream = job.stream;
  const Index outputs = job.model.outputs();
  Blocks blocks(job, trees, outputs * Index{sizeof(float)});
  Buffer<float> sums(stream, blocks.rows() * outputs);
  const auto fetched = std::make_unique_for_overwrite<float[]>(sums.size());

  const auto launch = [&](Range rows) {
    fill_margins(stream, job.model.intercepts, rows.size(), sums.data());
    const Walk walk{.forest = blocks.forest(),
                    .plain = trees.plain,
                    .trees = blocks.trees(),
                    .outputs = outputs,
                    .rounds = job.trees.size() / outputs,
                    .rows = rows.size(),
                    .margins = sums.data(),
                    .pitch = rows.size()};
    if (!add_trees_staged(stream, walk, trees.map.planes)) add_trees(stream, walk);
  };
  const auto fetch = [&](Range rows) {
    stream.download(fetched.get(), sums.data(), rows.size() * outputs * sizeof(float));
  };
  const auto finish = [&](Range rows) {
    const Index grain = std::max<Index>(1024, divide_up(rows.size(), stream.pool().size()));
    stream.pool().run_ranges(rows.size(), grain, [&](Range part, int /*worker*/) {
      writer.write({rows.begin + part.begin, rows.begin + part.end}, fetched.get() + part.begin,
                   rows.size());
    });
  };
  touch_pages(job, writer.out, writer.response.outputs());
  blocks.run(binner, launch, fetch, finish);
}

void find_leaves(const ShardJob& job, const BinnedTrees& trees, const Binner& binner,
                 std::int32_t* out) {
  const Index count = job.trees.size();
  Blocks blocks(job, trees, count * Index{sizeof *out});
  Buffer<std::int32_t> leaves(job.stream, blocks.rows() * count);
  const auto launch = [&](Range rows) {
    for_each(job.stream, {.count = rows.size() * count},
             FindLeaves{blocks.forest(), blocks.trees(), count, leaves.data()});
  };
  const auto fetch = [&](Range rows) {
    job.stream.download(out + rows.begin * count, leaves.data(), rows.size() * count * sizeof *out);
  };
  touch_pages(job, out, count);
  blocks.run(binner, launch, fetch, [](Range /*rows*/) {});
}

}  // namespace shardboost
