#include "model/shap/kernels.hpp"
#include "shardboost/runtime/launch.hpp"

namespace shardboost::shap {
namespace {

/// One row's sums for one output.
struct RowSums {
  const std::uint64_t* words;
  Index copies;
  Index copy_pitch;

  SB_HOST_DEVICE RowSums(const Sums& sums, Index row_and_output)
      : words(sums.of(0, row_and_output % sums.outputs, row_and_output / sums.outputs)),
        copies(sums.copies),
        copy_pitch(sums.of(1, 0, 0) - sums.words) {}

  [[nodiscard]] SB_HOST_DEVICE std::int64_t operator[](Index slot) const {
    if (slot == no_slot) return 0;
    std::uint64_t total = 0;
    for (Index copy = 0; copy < copies; ++copy) {
      total += words[copy * copy_pitch + slot * Sums::tile_rows];
    }
    return static_cast<std::int64_t>(total);
  }
};

struct Destination {
  Sums sums;
  Index features;
  double unit;
  const double* biases;
  double* out;
};

/// A batch is a line of the result: the features and the bias.
struct WriteValues : Destination {
  SB_HOST_DEVICE auto operator()(Index line) const {
    return [*this, line, totals = RowSums(sums, line)](Index column) {
      out[line * (features + 1) + column] = column == features
                                                ? biases[line % sums.outputs]
                                                : unit * static_cast<double>(totals[column]);
    };
  }
};

/// A batch is a line of a matrix. The diagonal gets what pairs leave of a feature's value.
struct WriteInteractions : Destination {
  const std::int32_t* pair_slots;

  SB_HOST_DEVICE auto operator()(Index line) const {
    const Index matrix = line / (features + 1);
    const Index feature = line % (features + 1);
    return [*this, line, matrix, feature, totals = RowSums(sums, matrix)](Index column) {
      double& value = out[line * (features + 1) + column];
      if (feature == features || column == features) {
        value = feature == column ? biases[matrix % sums.outputs] : 0;
        return;
      }
      const std::int32_t* slots = pair_slots + feature * features;
      std::int64_t total = totals[column == feature ? feature : slots[column]];
      if (column == feature) {
        for (Index other = 0; other < features; ++other) total -= totals[slots[other]];
      }
      value = unit * static_cast<double>(total);
    };
  }
};

}  // namespace

void write_values(Stream& stream, const Job& job, double unit, const double* biases, double* out) {
  const Destination destination{job.sums, job.forest.features, unit, biases, out};
  const Index columns = job.forest.features + 1;
  const Index lines = job.rows * job.forest.outputs;
  // Vectors would gain nothing on these scattered loads.
  Grid grid{.batches = lines, .count = columns, .widest_isa = VectorIsa::portable};
  if (job.forest.pair_slots == nullptr) return for_each(stream, grid, WriteValues{destination});
  grid.batches *= columns;
  for_each(stream, grid, WriteInteractions{destination, job.forest.pair_slots});
}

}  // namespace shardboost::shap
