#pragma once

#include <cstdint>

#include "data/labels.hpp"

namespace shardboost {

/// The rows that decide cuts and categories: those of positive weight, or some of them.
class CountedRows {
 public:
  // NOLINTNEXTLINE(*-explicit-*): all that count for the labels is the usual case.
  CountedRows(const Labels& labels) : labels_(labels), count_(labels.counted_rows()) {}

  /// Only the rows whose `uses` are positive. Borrows them.
  CountedRows(const Labels& labels, const std::int8_t* uses) : labels_(labels), uses_(uses) {
    for (Index row = 0; row < labels.rows(); ++row) count_ += has(row) ? 1 : 0;
  }

  [[nodiscard]] const Labels& labels() const { return labels_; }
  [[nodiscard]] Index count() const { return count_; }
  [[nodiscard]] Index table_rows() const { return labels_.rows(); }
  [[nodiscard]] bool has(Index row) const {
    return (uses_ == nullptr || uses_[row] > 0) && labels_.counts(row);
  }

 private:
  const Labels& labels_;
  const std::int8_t* uses_ = nullptr;
  Index count_ = 0;
};

}  // namespace shardboost
