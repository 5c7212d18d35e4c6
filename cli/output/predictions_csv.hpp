#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <vector>

#include "output/result_writer.hpp"

namespace shardboost::cli {

/// Out-of-fold predictions. Rows that no fold tests have NaN and the fold -1.
struct PredictionsCsv {
  const Predictions& predictions;
  /// Empty for regression.
  const std::vector<std::string>& classes;
  /// One for each row, repeat after repeat.
  std::span<const std::int32_t> fold_ids = {};
  /// The model's `quantile_alpha`.
  std::span<const double> quantiles = {};
};

/// Writes a header and a line for each row: the columns of `predict`, and then the folds.
void write_csv(const PredictionsCsv& csv, int threads, Sink sink);

}  // namespace shardboost::cli
