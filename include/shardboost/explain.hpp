#pragma once

#include <functional>
#include <memory>
#include <optional>
#include <vector>

#include "shardboost/model.hpp"
#include "shardboost/runtime/span.hpp"

namespace shardboost {

struct ExplainOptions {
  /// Splits each value further, into the feature's own part and its interaction with each other.
  bool interactions = false;
  /// Added to the bias. A model that was trained with an offset needs one.
  std::optional<Column> offset = std::nullopt;
  Resources resources = {};
  /// Called on the caller's thread, many times a second. An exception from it ends the call.
  std::function<void()> on_step = nullptr;
};

/// Exact path-dependent TreeSHAP, on the scale of the margin and with the same bits on any devices.
/// Prepares a model once for many tables and keeps no reference to it. Cheap to copy, and safe to
/// use from many threads.
class Explainer {
 public:
  /// Explains only the trees of `rounds`, counted from 0, if they are given.
  explicit Explainer(const Model& model, const std::optional<Range>& rounds = std::nullopt);

  /// What one row gets, row-major: for each of the model's outputs, a value for each feature and
  /// then the bias, which together sum to the margin. With `interactions` each value becomes a line
  /// of a symmetric matrix that sums to it.
  [[nodiscard]] Index values_per_row(const ExplainOptions& options = {}) const;

  [[nodiscard]] std::vector<double> explain(const Table& table,
                                            const ExplainOptions& options = {}) const;
  /// The same into `table.rows * values_per_row(options)` doubles, which need not be initialised.
  void explain_into(Span<double> out, const Table& table, const ExplainOptions& options = {}) const;

 private:
  class Prepared;
  std::shared_ptr<const Prepared> prepared_;
};

}  // namespace shardboost
