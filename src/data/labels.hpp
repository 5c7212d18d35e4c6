#pragma once

#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "data/category_reader.hpp"
#include "data/label_columns.hpp"
#include "data/number_reader.hpp"
#include "data/objective_traits.hpp"
#include "shardboost/parameters.hpp"
#include "shardboost/runtime/thread_pool.hpp"
#include "shardboost/schema.hpp"
#include "shardboost/table.hpp"

namespace shardboost {

struct LabelSurvey;

/// A table's checked target, weights, offsets and queries, read in place. Borrows the table's
/// memory. Counts, classes and the numbers of rows are those of all processes together, all of
/// which must make and check their labels at once; only the rows that are `held` can be read.
class Labels {
 public:
  /// Checks every row, and finds the classes and, if it is unset, the objective.
  /// Throws CellError for the first bad row and InputError for a bad whole.
  static Labels for_training(const LabelledTable& table, std::optional<Objective> objective,
                             ThreadPool& pool, Sharing sharing = Sharing());
  /// Checks other rows against the objective and classes of `training`.
  static Labels for_validation(const LabelledTable& table, const Labels& training,
                               ThreadPool& pool);

  [[nodiscard]] Index rows() const { return rows_; }
  /// The rows whose features this process was given.
  [[nodiscard]] const TablePart& part() const { return part_; }
  /// Those, or all rows if the table has queries or was to be shared whole.
  [[nodiscard]] Range held() const { return held_.own(); }
  [[nodiscard]] Objective objective() const { return objective_; }
  /// For the user: the objective that was guessed, and why.
  [[nodiscard]] std::string describe_objective() const;
  /// As in `Schema`.
  [[nodiscard]] const std::vector<std::string>& classes() const { return classes_; }
  [[nodiscard]] bool numeric_classes() const { return numeric_classes_; }
  /// The rows of positive weight in each class.
  [[nodiscard]] const std::vector<Index>& class_rows() const { return class_rows_; }
  /// False also if all weights are equal.
  [[nodiscard]] bool weighted() const { return weights_.has_value(); }
  /// The rows of positive weight.
  [[nodiscard]] Index counted_rows() const { return counted_rows_; }
  [[nodiscard]] bool has_offsets() const { return offsets_.has_value(); }
  /// As `Schema::offset`.
  [[nodiscard]] const std::optional<std::string>& offset_name() const { return offset_name_; }
  /// The first row of each query, and then `rows()`. Empty if there are no queries.
  [[nodiscard]] const std::vector<Index>& query_bounds() const { return query_bounds_; }
  /// "the data" or "the validation data".
  [[nodiscard]] std::string_view title() const { return table_title(targets_.cells().source()); }

  /// Throws CellError for the first row of positive weight whose target `user` cannot take.
  void check_range(LabelRange range, std::string_view user, ThreadPool& pool,
                   std::string_view advice = "remove the row or correct it") const;
  /// Throws CellError for the first row whose weight is not that of its query's other rows.
  void check_query_weights() const;

  /// The values, or the positions in `classes()`. A row of weight zero and of no class reads as 0.
  void read_targets(Range rows, double* out) const;
  /// Weights over a power of two, so that they lie in [0, 1] and no row's rounding depends on
  /// another's. A positive weight stays positive and normal. All 1 if not `weighted()`.
  void read_weights(Range rows, float* out) const;
  /// All 0 if there are none.
  void read_offsets(Range rows, double* out) const;
  /// Whether the row's weight is positive.
  [[nodiscard]] bool counts(Index row) const { return held_row_counts(row - first_held_); }

 private:
  struct Columns;

  Labels(const Columns& data, bool text_as_classes);
  /// `read_targets` and the rest of these count the held rows from 0.
  LabelSurvey survey(const Columns& data, FunctionRef<void(Range, double*)> read_targets,
                     int most_values, ThreadPool& pool);
  [[noreturn]] void refuse_row(Index row, const Columns& data) const;
  void take_weights(const LabelSurvey& survey);
  void match_classes(const Column& target);
  void take_offsets_and_queries(const Columns& data, ThreadPool& pool);
  [[nodiscard]] std::optional<Index> first_outside(LabelRange range, ThreadPool& pool) const;
  [[nodiscard]] bool held_row_counts(Index row) const {
    return counted_rows_ == rows_ || !weights_ || weights_->at(row) > 0;
  }
  [[nodiscard]] Range among_held(Range rows) const {
    return {rows.begin - first_held_, rows.end - first_held_};
  }

  TablePart part_;
  TablePart held_;
  Index first_held_;
  /// Of columns that were shared between processes.
  std::shared_ptr<const void> storage_;
  Index rows_ = 0;
  Index counted_rows_ = 0;
  Objective objective_ = Objective::squared_error;
  std::vector<std::string> classes_;
  bool numeric_classes_ = false;
  std::vector<Index> class_rows_;
  /// Text that names classes reads as positions in its dictionary.
  NumberReader targets_;
  /// Absent if `targets_` already gives what `read_targets` does.
  std::optional<CategoryReader> class_codes_;
  std::optional<NumberReader> weights_;
  /// Takes the largest weight to (1/2, 1].
  double weight_factor_ = 1;
  std::optional<NumberReader> offsets_;
  std::optional<std::string> offset_name_;
  std::vector<Index> query_bounds_;
};

}  // namespace shardboost
