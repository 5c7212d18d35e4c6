#include <algorithm>
#include <limits>
#include <vector>

#include "data/binner.hpp"
#include "data/choose_devices.hpp"
#include "model/binned_trees.hpp"
#include "model/response.hpp"
#include "model/walk.hpp"
#include "shardboost/model.hpp"
#include "shardboost/runtime/communicator.hpp"
#include "shardboost/runtime/distribution.hpp"

namespace shardboost {
namespace {

class Predictor {
 public:
  Predictor(const Model& model, const Table& table, bool raw)
      : model_(model),
        response_(model, raw),
        trees_(model),
        binner_(trees_.map, match_features(model.schema, table)) {}

  [[nodiscard]] int outputs() const { return response_.outputs(); }

  /// Works through the rows in blocks, so that a device needs little memory for any table.
  void predict(Stream& stream, Range rows, double* values) const {
    constexpr Index block_bytes = Index{1} << 27;
    const Index row_bytes = trees_.map.planes + Index{4} * model_.outputs();
    const Index block_rows = std::min(rows.size(), std::max<Index>(64, block_bytes / row_bytes));
    const Buffer<Branch> branches(stream, trees_.branches);
    const Buffer<std::uint32_t> sets(stream, trees_.sets);
    const Buffer<TreeEntry> entries(stream, trees_.entries);
    BinnedMatrix matrix(stream, trees_.map, block_rows);
    Buffer<float> margins(stream, block_rows * model_.outputs());

    for (Index first = rows.begin; first < rows.end; first += block_rows) {
      const Index count = std::min(block_rows, rows.end - first);
      matrix.fill(0, binner_, {first, first + count});
      fill_margins(stream, model_.intercepts, count, margins.data());
      add_trees(stream, {.forest = {matrix.planes(), branches.data(), sets.data()},
                         .plain = trees_.plain,
                         .trees = entries.data(),
                         .outputs = model_.outputs(),
                         .rounds = model_.rounds(),
                         .rows = count,
                         .margins = margins.data(),
                         .pitch = count});
      const std::vector<float> sums = margins.download(count * model_.outputs());
      stream.pool().run_ranges(count, 4096, [&](Range part, int /*worker*/) {
        for (Index row = part.begin; row < part.end; ++row) {
          response_.write(&sums[row], count, values + (first + row) * outputs());
        }
      });
    }
  }

 private:
  const Model& model_;
  Response response_;
  BinnedTrees trees_;
  Binner binner_;
};

}  // namespace

Predictions Model::predict(const Table& table, const PredictOptions& options) const {
  constexpr double seconds_per_leaf = 5e-9;
  const double leaves = static_cast<double>(table.rows) * static_cast<double>(trees.size());
  const auto distribution =
      Distribution::block(choose_devices(options.resources, leaves * seconds_per_leaf));
  const Predictor predictor(*this, table, options.raw);
  Predictions predictions{.outputs = predictor.outputs(),
                          .values = std::vector<double>(table.rows * predictor.outputs())};
  run_on_shards(distribution.devices(), [&](Shard shard) {
    predictor.predict(shard.stream, distribution.range(shard.id(), table.rows),
                      predictions.values.data());
  });
  return predictions;
}

}  // namespace shardboost
