#pragma once

#include <limits>
#include <map>
#include <optional>

#include "data/number_reader.hpp"
#include "data/objective_traits.hpp"
#include "runtime/cluster/peers.hpp"
#include "shardboost/runtime/function_ref.hpp"
#include "shardboost/runtime/thread_pool.hpp"

namespace shardboost {

/// Rows are read in blocks this long, which stay in the first-level cache.
inline constexpr Index label_block = 1024;

/// What one pass over a target and its weights finds. The same on any number of threads.
struct LabelSurvey {
  static constexpr Index no_row = std::numeric_limits<Index>::max();

  /// The first row whose target is not finite, or whose weight is not finite or is negative.
  /// If there is one, the other fields mean nothing.
  Index first_bad_row = no_row;
  /// The rows of positive weight.
  Index counted_rows = 0;
  double least_weight = std::numeric_limits<double>::infinity();
  double largest_weight = 0;
  /// The rows of positive weight with each value; empty if there are too many values.
  std::map<double, Index> value_rows;
};

/// `read_targets` gets at most `label_block` rows at a time. Counting ends past `most_values`
/// distinct values, so a continuous target costs next to nothing.
LabelSurvey survey_labels(Index rows, FunctionRef<void(Range, double*)> read_targets,
                          const std::optional<NumberReader>& weights, int most_values,
                          ThreadPool& pool);

/// Makes a survey with no bad row that of all processes' rows.
void add_other_surveys(LabelSurvey& survey, int most_values, const Peers& peers);

/// The first row that `matters` whose value is not in the range; else the number of rows.
Index find_outside(const NumberReader& values, LabelRange range, FunctionRef<bool(Index)> matters,
                   ThreadPool& pool);

}  // namespace shardboost
