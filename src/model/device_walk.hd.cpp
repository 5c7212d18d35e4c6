#include "model/device_walk.hpp"

#include <algorithm>
#include <vector>

#include "model/device_trees.hpp"
#include "objective/respond_rows.hpp"
#include "runtime/host_transfer.hpp"
#include "shardboost/runtime/launch.hpp"

namespace shardboost {
namespace {

Index rows_in_a_block(const ShardJob& job, Index row_bytes) {
  const Index most_bytes = Index{job.stream.device().is_gpu() ? 128 : 16} << 20;
  const Index rows = std::min(most_bytes / row_bytes, rows_between_steps(job));
  return std::min(job.rows.size(), std::max<Index>(64, rows));
}

/// Calls `launch(rows, bins, results)` for each block, to queue `width` results for each row.
template <class T>
void score_blocks(const ShardJob& job, const RowBinner& binner, Index block_rows, Index width,
                  T* out, bool on_device, FunctionRef<void(Range, BinPlanes, T*)> launch) {
  const bool in_place = on_device || job.stream.shares_host_memory();
  RowBinner::Block bins(job.stream, binner, block_rows);
  Buffer<T> results(job.stream, in_place ? 0 : block_rows * width);
  for (Index first = job.rows.begin; first < job.rows.end; first += block_rows) {
    job.step();
    const Range rows{first, std::min(job.rows.end, first + block_rows)};
    T* const own = out + first * width;
    bins.fill(rows);
    launch(rows, bins.planes(), in_place ? own : results.data());
    if (in_place) continue;
    const std::size_t bytes = rows.size() * width * sizeof(T);
    // The first touch of new pages costs more than the copy, so all threads share it meanwhile.
    zero_in_parallel(job.stream.pool(), own, bytes);
    job.stream.download(own, results.data(), bytes);
  }
  job.stream.synchronize();
}

struct Respond {
  MarginRows margins;
  bool raw;
  Link link;
  Index width;
  double* out;

  SB_HOST_DEVICE auto operator()(Index /*batch*/) const {
    return [*this](Index row) {
      MarginRows own = margins;
      own.rows = 1;
      own.sums += row;
      if (own.offsets != nullptr) own.offsets += row;
      raw ? write_margin_rows(own, out + row * width) : respond_rows(link, own, out + row * width);
    };
  }
};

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

void predict_on_device(const ShardJob& job, const BinnedTrees& trees, const RowBinner& binner,
                       const PredictionWriter& writer, bool on_device) {
  const Index outputs = job.model.outputs();
  const Index width = writer.response.outputs();
  const Index block_rows =
      rows_in_a_block(job, binner.planes() + outputs * Index{sizeof(float) + sizeof(double)});
  DeviceTrees own_trees(job, trees);
  Buffer<float> sums(job.stream, block_rows * outputs);
  std::vector<double> room(writer.offsets.given() ? block_rows : 0);
  Buffer<double> offsets(job.stream, std::ssize(room));
  const std::optional<Link> link = writer.response.link();
  const auto launch = [&](Range rows, BinPlanes bins, double* results) {
    own_trees.sum_on_gpu(bins, rows.size(), sums.data());
    if (writer.offsets.read(rows, room.data()) != nullptr) offsets.upload(room);
    for_each(job.stream, {.count = rows.size()},
             Respond{writer.response.margins(sums.data(), rows.size(), rows.size(), offsets.data()),
                     !link, link.value_or(Link::identity), width, results});
  };
  score_blocks<double>(job, binner, block_rows, width, writer.out, on_device, launch);
}

void find_leaves(const ShardJob& job, const BinnedTrees& trees, const RowBinner& binner,
                 std::int32_t* out, bool on_device) {
  const Index count = job.trees.size();
  const DeviceTrees own_trees(job, trees);
  const auto launch = [&](Range rows, BinPlanes bins, std::int32_t* results) {
    for_each(job.stream, {.count = rows.size() * count},
             FindLeaves{own_trees.forest(bins), own_trees.entries(), count, results});
  };
  const Index block_rows = rows_in_a_block(job, binner.planes() + count * Index{sizeof *out});
  score_blocks<std::int32_t>(job, binner, block_rows, count, out, on_device, launch);
}

}  // namespace shardboost
