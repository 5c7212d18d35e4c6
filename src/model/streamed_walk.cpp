#include "model/streamed_walk.hpp"

#include <algorithm>
#include <memory>
#include <optional>
#include <vector>

#include "model/device_trees.hpp"
#include "runtime/conveyor.hpp"
#include "runtime/gpu_memory.hpp"

namespace shardboost {
namespace {

/// How a shard's rows fall into blocks, and a block's into parts for threads.
class BlockPlan {
 public:
  BlockPlan(const ShardJob& job, Index planes) : rows_(job.rows) {
    // Room for a plane's padding is left in a pinned block of 8 MB.
    const Index room = (Index{8} << 20) - planes * 2 * line;
    const Index sum_bytes = job.model.outputs() * Index{sizeof(float)};
    const Index fitting = std::min(room / std::max(planes, sum_bytes), rows_between_steps(job));
    const Index most = std::max(tile, fitting / tile * tile);
    // Even a short job gains from a GPU that starts before the host is done.
    const Index blocks = std::max(divide_up(rows_.size(), most),
                                  std::min(Conveyor::slots, rows_.size() / (Index{16} << 10)));
    block_rows_ = std::min(rows_.size(), round_up(divide_up(rows_.size(), blocks), tile));
    // An odd number of cache lines, or the planes would compete for the same cache sets.
    pitch = round_up(block_rows_, line) | line;
    slot_bytes = std::max(planes * pitch, sum_bytes * block_rows_);

    constexpr Index cells_per_part = Index{256} << 10;
    const Index even = divide_up(block_rows_, job.stream.pool().size());
    fill_rows = round_up(std::min(even, divide_up(cells_per_part, planes)), tile);
    drain_rows = std::max(even, divide_up(Index{8} << 10, sum_bytes));
  }

  [[nodiscard]] Index block_rows() const { return block_rows_; }
  [[nodiscard]] Index blocks() const { return divide_up(rows_.size(), block_rows_); }
  [[nodiscard]] Range block(Index number) const { return piece(rows_, block_rows_, number); }

  /// Empty if the rows end before it.
  static Range piece(Range rows, Index length, Index number) {
    const Index first = std::min(rows.end, rows.begin + number * length);
    return {first, std::min(rows.end, first + length)};
  }

  Index pitch;
  Index slot_bytes;
  Index fill_rows;
  Index drain_rows;

 private:
  static constexpr Index line = 64;
  static constexpr Index tile = 256;

  Range rows_;
  Index block_rows_;
};

}  // namespace

void predict_through_gpu(const ShardJob& job, const BinnedTrees& trees, const RowBinner& binner,
                         const PredictionWriter& writer) {
  job.step();
  const Index outputs = job.model.outputs();
  const BlockPlan plan(job, binner.planes());
  std::optional<DeviceTrees> own_trees;
  Buffer<std::uint8_t> bins(job.stream, binner.planes() * plan.pitch);
  Buffer<float> sums(job.stream, outputs * plan.block_rows());
  // A block's sums come back to where its bins were.
  std::vector<std::unique_ptr<TransferSlot>> slots(std::min(Conveyor::slots, plan.blocks()));
  for (auto& slot : slots) slot = TransferSlot::open(job.stream, plan.slot_bytes);
  const auto slot_of = [&](Index block) -> auto& { return *slots[block % Conveyor::slots]; };

  const auto prepare = [&] { own_trees.emplace(job, trees); };
  const auto fill = [&](Index block, Index part, int worker) {
    if (worker == 0) job.step();
    const Range rows = BlockPlan::piece(plan.block(block), plan.fill_rows, part);
    touch_huge_pages(writer.out, rows, writer.response.outputs());
    auto* const planes = reinterpret_cast<std::uint8_t*>(slot_of(block).data());
    binner.bin(rows, planes + part * plan.fill_rows, plan.pitch);
  };
  const auto send = [&](Index block) {
    const Index rows = plan.block(block).size();
    slot_of(block).send(bins.data(), bins.size());
    own_trees->sum_on_gpu({bins.data(), plan.pitch}, rows, sums.data());
    slot_of(block).fetch(sums.data(), rows * outputs * sizeof(float));
  };
  const auto await = [&](Index block) { slot_of(block).await(); };
  const auto drain = [&](Index block, Index part) {
    const Range all = plan.block(block);
    const Range rows = BlockPlan::piece(all, plan.drain_rows, part);
    const auto* const fetched = reinterpret_cast<const float*>(slot_of(block).data());
    writer.write(rows, fetched + (rows.begin - all.begin), all.size());
  };
  const Conveyor conveyor{.blocks = plan.blocks(),
                          .fill_parts = divide_up(plan.block_rows(), plan.fill_rows),
                          .drain_parts = divide_up(plan.block_rows(), plan.drain_rows),
                          .prepare = prepare,
                          .fill = fill,
                          .send = send,
                          .await = await,
                          .drain = drain};
  conveyor.run(job.stream.pool());
}

}  // namespace shardboost
