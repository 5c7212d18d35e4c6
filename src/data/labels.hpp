#pragma once

#include <optional>
#include <string>
#include <vector>

#include "data/category_reader.hpp"
#include "data/number_reader.hpp"
#include "data/objective_traits.hpp"
#include "shardboost/parameters.hpp"
#include "shardboost/runtime/thread_pool.hpp"
#include "shardboost/schema.hpp"
#include "shardboost/table.hpp"

namespace shardboost {

struct LabelSurvey;

/// A table's checked target, weights, offsets and queries, read in place. Borrows the table's
/// memory.
class Labels {
 public:
  /// Checks every row, and finds the classes and, if it is unset, the objective.
  /// Throws CellError for the first bad row and InputError for a bad whole.
  static Labels for_training(const LabelledTable& data, std::optional<Objective> objective,
                             ThreadPool& pool);
  /// Checks other rows against the objective and classes of `training`.
  static Labels for_validation(const LabelledTable& data, const Labels& training, ThreadPool& pool);

  [[nodiscard]] Index rows() const { return rows_; }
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
  [[nodiscard]] bool counts(Index row) const {
    return counted_rows_ == rows_ || !weights_ || weights_->at(row) > 0;
  }

 private:
  Labels(const LabelledTable& data, CellError::Source source, bool text_as_classes);
  void take_weights(const LabelSurvey& survey);
  void match_classes(const Column& target);
  void take_offsets_and_queries(const LabelledTable& data, ThreadPool& pool);
  [[nodiscard]] Index first_outside(LabelRange range, ThreadPool& pool) const;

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
