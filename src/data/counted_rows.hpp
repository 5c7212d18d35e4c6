#pragma once

#include <cstdint>

#include "data/labels.hpp"

namespace shardboost {

/// The rows that decide cuts and categories: those of positive weight, or some of them. Rows are
/// counted from this process's first, as its features are.
class CountedRows {
 public:
  // NOLINTNEXTLINE(*-explicit-*): all that count for the labels is the usual case.
  CountedRows(const Labels& labels) : labels_(labels), count_(labels.counted_rows()) {}

  /// Only the rows whose `uses` are positive. Borrows them. They and the labels are the whole
  /// table's.
  CountedRows(const Labels& labels, const std::int8_t* uses) : labels_(labels), uses_(uses) {
    for (Index row = 0; row < labels.rows(); ++row) count_ += counts(row) ? 1 : 0;
  }

  [[nodiscard]] const Labels& labels() const { return labels_; }
  [[nodiscard]] const TablePart& part() const { return labels_.part(); }
  /// Over all processes.
  [[nodiscard]] Index count() const { return count_; }
  /// Those of this process, counted or not.
  [[nodiscard]] Index table_rows() const { return own_.size(); }
  [[nodiscard]] bool has(Index row) const { return counts(own_.begin + row); }

  [[nodiscard]] Index own_count() const {
    if (count_ == labels_.rows()) return table_rows();
    Index count = 0;
    for (Index row = 0; row < table_rows(); ++row) count += has(row) ? 1 : 0;
    return count;
  }

 private:
  [[nodiscard]] bool counts(Index table_row) const {
    return (uses_ == nullptr || uses_[table_row] > 0) && labels_.counts(table_row);
  }

  const Labels& labels_;
  Range own_ = labels_.part().own();
  const std::int8_t* uses_ = nullptr;
  Index count_ = 0;
};

}  // namespace shardboost
