#pragma once

#include <cstdint>
#include <vector>

#include "training/fit.hpp"

namespace shardboost {

/// The margins that one fold's model gives to some of the rows that it tests.
struct TestedMargins {
  int fold;
  /// In the table.
  std::vector<std::uint32_t> rows;
  /// As many for each output.
  std::vector<float> margins;
};

/// The margins of the rows that a shard's fits hold out, packed for the metrics.
class HeldOutMargins {
 public:
  /// One output of one fit on one held-out set.
  struct Segment {
    const float* margins;
    const std::uint32_t* rows;
    Index count;
    float* packed;
  };

  /// `margins` are those of Booster.
  HeldOutMargins(Stream& stream, const std::vector<Fit>& fits, Index outputs, const ShardRows& rows,
                 const float* margins);

  /// For each fit in turn, each of its held-out sets.
  [[nodiscard]] const std::vector<ScoredRows>& scored_rows() const { return scored_rows_; }

  void pack();
  /// Keeps the margins that were last packed, for `kept`.
  void keep();
  /// For fits on folds.
  [[nodiscard]] std::vector<TestedMargins> kept() const;

 private:
  Stream& stream_;
  const std::vector<Fit>& fits_;
  Index outputs_;
  Index first_row_;
  Index longest_ = 0;
  std::vector<ScoredRows> scored_rows_;
  Buffer<float> packed_;
  Buffer<float> kept_;
  Buffer<Segment> segments_;
};

}  // namespace shardboost
