#include "model/cpu/predict_rows.hpp"

#include <algorithm>
#include <optional>
#include <vector>

#include "shardboost/runtime/buffer.hpp"

namespace shardboost::cpu {
namespace {

/// Calls `add(rows, more, sums, worker)` for batches of rows, with `batch_rows` sums for each
/// output. The same worker takes `more` of the following rows next.
void for_each_batch(const ShardJob& job, Index batch_rows, const PredictionWriter& writer,
                    FunctionRef<void(Range rows, Index more, float* sums, int worker)> add) {
  ThreadPool& pool = job.stream.pool();
  // Threads that first touch the same huge page of the output would queue for it, so long runs of
  // rows are best; but a run is also the least that a thread can be left alone with.
  const Index batches = divide_up(job.rows.size(), batch_rows);
  const Index batches_per_task = std::clamp<Index>(batches / (Index{16} * pool.size()), 1, 64);
  std::vector<std::optional<Buffer<float>>> sums(pool.size());
  pool.run_ranges(batches, batches_per_task, [&](Range task, int worker) {
    std::optional<Buffer<float>>& own = sums[worker];
    if (!own) own.emplace(job.stream, batch_rows * job.model.outputs());
    for (Index batch = task.begin; batch < task.end; ++batch) {
      if (worker == 0) job.step();
      const Index first = job.rows.begin + batch * batch_rows;
      const Range rows{first, std::min(job.rows.end, first + batch_rows)};
      for (int output = 0; output < job.model.outputs(); ++output) {
        std::fill_n(own->data() + output * batch_rows, batch_rows, job.model.intercepts[output]);
      }
      const Index task_end = std::min(job.rows.end, job.rows.begin + task.end * batch_rows);
      add(rows, task_end - rows.end, own->data(), worker);
      writer.write(rows, own->data(), batch_rows);
    }
  });
}

}  // namespace

void predict_rows(const ShardJob& job, const TileWalk& walk, const RowBinner& binner,
                  const PredictionWriter& writer) {
  const int threads = job.stream.pool().size();
  const Index batch_rows =
      std::min(walk.batch_rows(), round_up(divide_up(job.rows.size(), threads), tile_rows));
  std::vector<std::optional<TileWalk::Scratch>> scratch(threads);
  for_each_batch(job, batch_rows, writer, [&](Range rows, Index more, float* sums, int worker) {
    std::optional<TileWalk::Scratch>& own = scratch[worker];
    if (!own) own.emplace(job.stream, walk);
    walk.add(binner, rows, more, job.trees, {sums, batch_rows, job.model.outputs()}, *own);
  });
}

template <class Real>
void predict_rows(const ShardJob& job, const RowWalk<Real>& walk, const RowSource& source,
                  const PredictionWriter& writer) {
  constexpr Index batch_rows = 32;
  const Index cached = walk.cached_trees();
  std::vector<std::vector<double>> rooms(job.stream.pool().size());
  for_each_batch(job, batch_rows, writer, [&](Range rows, Index /*more*/, float* sums, int worker) {
    const auto [first, stride] = source.read(rows, rooms[worker]);
    const Index readable = source.in_place() ? job.rows.end - rows.begin : 0;
    for (Index tree = job.trees.begin; tree < job.trees.end; tree += cached) {
      const Range trees{tree, std::min(job.trees.end, tree + cached)};
      for (Index row = 0; row < rows.size(); ++row) {
        const std::byte* values = first + row * stride;
        const bool fetches = tree == job.trees.begin && row + 1 < readable;
        walk.template add<Real>(values, trees, sums + row, batch_rows,
                                fetches ? values + stride : nullptr);
      }
    }
  });
}

template void predict_rows(const ShardJob&, const RowWalk<float>&, const RowSource&,
                           const PredictionWriter&);
template void predict_rows(const ShardJob&, const RowWalk<double>&, const RowSource&,
                           const PredictionWriter&);

}  // namespace shardboost::cpu
