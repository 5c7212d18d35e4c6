#include <fmt/format.h>

#include "model/borrowed_devices.hpp"
#include "model/request.hpp"
#include "model/results.hpp"
#include "model/shap/shard_explainer.hpp"
#include "model/stoppable_run.hpp"
#include "shardboost/explain.hpp"
#include "shardboost/runtime/distribution.hpp"

namespace shardboost {
namespace {

/// The bias is the last of an output's values.
void add_offsets(Span<double> out, const OffsetReader& offsets, Index rows, Index outputs) {
  for (Index row = 0; row < rows; ++row) {
    double offset = 0;
    offsets.read({row, row + 1}, &offset);
    const Index per_output = out.size() / (rows * outputs);
    for (Index k = 1; k <= outputs; ++k) out[(row * outputs + k) * per_output - 1] += offset;
  }
}

}  // namespace

class Explainer::Prepared {
 public:
  Prepared(const Model& model, Range rounds) : forest(model, rounds) {
    outline.schema = model.schema;
  }

  shap::PreparedForest forest;
  /// All that the checks of a table need.
  Model outline;
};

Explainer::Explainer(const Model& model, const std::optional<Range>& rounds)
    : prepared_(std::make_shared<Prepared>(model, rounds_of(model, rounds))) {}

Index Explainer::values_per_row(const ExplainOptions& options) const {
  return shap::values_per_row(prepared_->forest, options.interactions);
}

std::vector<double> Explainer::explain(const Table& table, const ExplainOptions& options) const {
  std::vector<double> values(table.rows * values_per_row(options));
  explain_into(values, table, options);
  return values;
}

void Explainer::explain_into(Span<double> out, const Table& table,
                             const ExplainOptions& options) const {
  const shap::PreparedForest& forest = prepared_->forest;
  const Index width = values_per_row(options);
  if (out.size() != table.rows * width) {
    throw InputError(
        fmt::format("the result needs room for {} rows of {} values, not for {} values", table.rows,
                    width, out.size()));
  }
  const ScoredRows input(prepared_->outline.schema, table);
  const RowBinner binner(forest.binning, input);
  const OffsetReader offsets(prepared_->outline, options.offset, table.rows);
  std::optional<shap::PairSlots> pairs;
  if (options.interactions && table.rows > 0) pairs.emplace(forest);

  const BorrowedDevices devices(
      options.resources, input.gpu(),
      shap::estimate(forest, options.interactions, table.rows, host_threads(options.resources)));
  Results<double> results(out, input, devices.get(), !options.offset);
  const auto distribution = Distribution::block(devices.get());
  run_stoppably(devices.get(), options.on_step, [&](Shard shard, auto step) {
    const Range rows = distribution.range(shard.id(), table.rows);
    shap::ShardExplainer(shard.stream, forest, pairs ? &*pairs : nullptr)
        .explain(binner, rows, results.data() + rows.begin * width, results.on_device(), step);
  });
  if (options.offset) {
    add_offsets({results.data(), out.size()}, offsets, table.rows, forest.outputs());
  }
  results.deliver();
}

}  // namespace shardboost
