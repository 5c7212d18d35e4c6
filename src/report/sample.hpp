#pragma once

#include <cstdint>
#include <vector>

#include "data/labels.hpp"
#include "shardboost/model.hpp"

namespace shardboost::report {

/// A tested row of positive weight.
struct Outcome {
  /// The value, or the class's position.
  double actual;
  /// The value (of several, the middle one); or the probability of the last of two classes, or of
  /// the likeliest of more.
  double predicted;
  /// Raised to stand for the rows that were not drawn.
  float weight;
  /// The likeliest of more than two classes, or the row's rank in its query, from 0.
  std::int32_t position;
};

/// The out-of-fold predictions that the charts are drawn from.
struct Sample {
  static constexpr Index typical_limit = 250'000;

  std::vector<Outcome> outcomes;
  /// Whether no row was left to chance.
  bool whole = true;
  bool ranked = false;
};

/// Of a large table, draws whole queries, or each class on its own so that a rare one is kept.
Sample take_sample(const Labels& labels, const Predictions& oof);

}  // namespace shardboost::report
