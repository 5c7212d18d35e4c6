#pragma once

#include <functional>
#include <memory>
#include <string>

#include "shardboost/parameters.hpp"
#include "shardboost/runtime/span.hpp"

/// A user's own objectives and metrics, for `Parameters::custom_objective` and `custom_metrics`.
/// To run an objective on the device that trains, see shardboost/device_objective.hpp.
namespace shardboost {

class Stream;

/// The first and second derivative of a row's loss by its margin.
struct Gradient {
  float first;
  float second;
};

/// Some of one fit's training rows, in table order, in host memory.
struct TrainingRows {
  int outputs = 1;
  /// Row-major, with any offset added.
  Span<const double> margins;
  /// Values, or positions among the sorted classes.
  Span<const double> labels;
  /// Each row's position in the table.
  Span<const Index> rows;
};

/// The rows of one shard as one fit sees them, in device memory.
struct DeviceRows {
  Index count = 0;
  int outputs = 1;
  /// From one output's margins, or gradients, to the next output's.
  Index pitch = 0;
  /// With any offset added.
  const float* margins = nullptr;
  const float* labels = nullptr;
  Gradient* gradients = nullptr;
};

/// Gives the derivatives of each row's unweighted loss; training applies weights and sampling.
/// Set one of the two functions. Several shards may call it at once, each on its own thread.
struct CustomObjective {
  /// Fills in both derivatives, which are laid out like the margins.
  std::function<void(const TrainingRows& rows, Span<double> first, Span<double> second)> on_host =
      nullptr;
  /// Queues the work on the stream.
  std::function<void(Stream& stream, const DeviceRows& rows)> on_device = nullptr;
};

/// All held-out rows of a fold, of a validation set, or of all folds, one fold after another.
struct HeldOutRows {
  int outputs = 1;
  /// Row-major, shaped and scaled like those of `Model::predict`.
  Span<const double> predictions;
  /// Values, to single precision, or positions among the sorted classes.
  Span<const double> labels;
  /// In proportion to those that were given.
  Span<const double> weights;
  /// The first row of each query, and then the number of rows. Empty if there are no queries.
  Span<const Index> query_bounds;
};

struct CustomMetric {
  std::string name;
  bool higher_is_better = false;
  /// Called on the thread that started the run.
  std::function<double(const HeldOutRows& rows)> score;
};

}  // namespace shardboost
