#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <string_view>
#include <vector>

#include "shardboost/model.hpp"
#include "shardboost/runtime/span.hpp"

namespace shardboost {

/// A model compiled for predicting many tables, with the same bits on any devices. Cheap to copy,
/// and safe to use from many threads. Each form of the trees is compiled when it is first needed.
class Predictor {
 public:
  explicit Predictor(Model model);
  /// The model must not change while the predictor lives.
  explicit Predictor(std::shared_ptr<const Model> model);

  [[nodiscard]] const Model& model() const;

  /// As `Predictions::outputs`.
  [[nodiscard]] int values_per_row(const PredictOptions& options = {}) const;
  [[nodiscard]] Predictions predict(const Table& table, const PredictOptions& options = {}) const;
  /// The same into `table.rows * values_per_row(options)` doubles, which need not be initialised.
  void predict_into(Span<double> out, const Table& table, const PredictOptions& options = {}) const;

  /// One for each tree of the chosen rounds.
  [[nodiscard]] Index leaves_per_row(const PredictOptions& options = {}) const;
  /// Row-major: the position in `Tree::nodes` of the leaf that each row reaches in each tree.
  /// Offsets play no part.
  [[nodiscard]] std::vector<std::int32_t> leaves(const Table& table,
                                                 const PredictOptions& options = {}) const;
  void leaves_into(Span<std::int32_t> out, const Table& table,
                   const PredictOptions& options = {}) const;

 private:
  class Compiled;
  std::shared_ptr<const Compiled> compiled_;
};

/// As in `PredictOptions`.
struct RowOptions {
  bool raw = false;
  std::optional<double> offset = std::nullopt;
  std::optional<Range> rounds = std::nullopt;
};

/// A model compiled for serving one row at a time, on the calling thread and with the bits that a
/// `Predictor` gives. Keeps no reference to the model. Cheap to copy, and safe to use from many
/// threads.
class RowPredictor {
 public:
  explicit RowPredictor(const Model& model);

  [[nodiscard]] int values_per_row(const RowOptions& options = {}) const;

  /// What stands in a row for a value of a categorical feature: its position in the feature's
  /// `categories`, or NaN if it is not among them. Matches values as a table's are matched.
  [[nodiscard]] double category(Index feature, std::string_view value) const;

  /// `row` has a number for each feature of the schema, NaN where it is missing. Takes no lock and,
  /// for a model of up to 4,096 outputs, allocates nothing. Throws InputError for wrong sizes.
  void predict(Span<const double> row, Span<double> out, const RowOptions& options = {}) const;
  void predict(Span<const float> row, Span<double> out, const RowOptions& options = {}) const;

 private:
  class Compiled;
  std::shared_ptr<const Compiled> compiled_;
};

}  // namespace shardboost
