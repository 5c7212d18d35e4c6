#include "model/shap/kernels.hpp"
#include "shardboost/runtime/launch.hpp"

namespace shardboost::shap {
namespace {

/// The sums of a row, and of those after it in its tile, for one output.
class RowSums {
 public:
  SB_HOST_DEVICE RowSums(const Sums& sums, Index output, Index row)
      : words_(sums.of(0, output, row)),
        copies_(sums.copies),
        copy_pitch_(sums.of(1, 0, 0) - sums.words) {}

  [[nodiscard]] SB_HOST_DEVICE std::int64_t at(Index slot, Index rows_on = 0) const {
    if (slot == no_slot) return 0;
    const std::uint64_t* word = words_ + slot * Sums::tile_rows + rows_on;
    std::uint64_t total = *word;
    for (Index copy = 1; copy < copies_; ++copy) total += word[copy * copy_pitch_];
    return static_cast<std::int64_t>(total);
  }

 private:
  const std::uint64_t* words_;
  Index copies_;
  Index copy_pitch_;
};

struct Destination {
  Job job;
  double unit;
  const double* biases;
  double* out;
};

/// A batch is one output of as many rows as have their sums in one cache line.
struct WriteValues : Destination {
  static constexpr Index group = 8;

  SB_HOST_DEVICE auto operator()(Index batch) const {
    const Index outputs = job.sums.outputs;
    const Index output = batch % outputs;
    const Index first_row = batch / outputs * group;
    const Index features = job.forest.features;
    return [features, unit = unit, slots = job.forest.feature_slots, bias = biases[output],
            totals = RowSums(job.sums, output, first_row), pitch = outputs * (features + 1),
            rows = job.rows - first_row < group ? job.rows - first_row : group,
            first = out + (first_row * outputs + output) * (features + 1)](Index column) {
      const Index slot = column < features ? slots[column] : no_slot;
      if (slot == no_slot) {
        const double value = column < features ? 0 : bias;
        for (Index row = 0; row < rows; ++row) first[row * pitch + column] = value;
        return;
      }
      for (Index row = 0; row < rows; ++row) {
        first[row * pitch + column] = unit * static_cast<double>(totals.at(slot, row));
      }
    };
  }
};

/// A batch is a line of a matrix. The diagonal gets what pairs leave of a feature's value.
struct WriteInteractions : Destination {
  SB_HOST_DEVICE auto operator()(Index line) const {
    const Index features = job.forest.features;
    const Index matrix = line / (features + 1);
    const Index feature = line % (features + 1);
    const Index output = matrix % job.sums.outputs;
    const Index slot = feature < features ? job.forest.feature_slots[feature] : no_slot;
    return [features, feature, slot, unit = unit, slots = job.forest.feature_slots,
            pair_slots = job.forest.pair_slots, used = job.forest.used_features,
            bias = feature == features ? biases[output] : 0,
            totals = RowSums(job.sums, output, matrix / job.sums.outputs),
            values = out + line * (features + 1)](Index column) {
      if (column == features || slot == no_slot || slots[column] == no_slot) {
        values[column] = column == features ? bias : 0;
        return;
      }
      const std::int32_t* pairs = pair_slots + slot * used;
      std::int64_t total = totals.at(column == feature ? slot : pairs[slots[column]]);
      if (column == feature) {
        for (Index other = 0; other < used; ++other) total -= totals.at(pairs[other]);
      }
      values[column] = unit * static_cast<double>(total);
    };
  }
};

}  // namespace

void write_values(Stream& stream, const Job& job, double unit, const double* biases, double* out) {
  const Destination destination{job, unit, biases, out};
  const Index columns = job.forest.features + 1;
  // Vectors would gain nothing on these scattered loads.
  Grid grid{.batches = job.forest.outputs, .count = columns, .widest_isa = VectorIsa::portable};
  if (job.interactions) {
    grid.batches *= job.rows * columns;
    for_each(stream, grid, WriteInteractions{destination});
  } else {
    grid.batches *= divide_up(job.rows, WriteValues::group);
    grid.grain /= WriteValues::group;
    for_each(stream, grid, WriteValues{destination});
  }
}

}  // namespace shardboost::shap
