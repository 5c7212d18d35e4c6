#pragma once

#include <arrow/type_fwd.h>

#include <cstdint>
#include <memory>
#include <span>
#include <string>
#include <variant>
#include <vector>

#include "shardboost/model.hpp"

/// What is written for some rows, in any format.
namespace shardboost::cli {

/// One column of a row-major array.
template <class T>
struct Strided {
  const T* first;
  Index stride;

  T operator[](Index row) const { return first[row * stride]; }
};

struct Labels {
  /// Positions in `classes`.
  Strided<std::int32_t> codes;
  const std::vector<std::string>* classes;
  bool numeric;
};

/// NaN and negative integers are missing values.
struct ResultColumn {
  std::string name;
  std::variant<Strided<double>, Strided<std::int32_t>, Labels, std::shared_ptr<arrow::ChunkedArray>>
      cells;
};

/// What a model's predictions are.
struct Meaning {
  /// Empty unless the target has classes.
  const std::vector<std::string>& classes;
  bool numeric_classes = false;
  /// Empty unless the outputs are quantiles.
  std::span<const double> quantiles = {};
  bool raw = false;

  /// What tells the outputs apart in a header; a lone one needs no name.
  [[nodiscard]] std::vector<std::string> output_names(Index outputs) const;
};

/// Borrows all that is added to it.
class ResultColumns {
 public:
  explicit ResultColumns(Index rows) : rows_(rows) {}

  [[nodiscard]] Index rows() const { return rows_; }
  [[nodiscard]] const std::vector<ResultColumn>& columns() const { return columns_; }

  void add(ResultColumn column) { columns_.push_back(std::move(column)); }
  /// `outputs` values a row. At most once.
  void add_predictions(const double* values, Index outputs, const Meaning& meaning);

  /// One that is already taken gets a `_` after it.
  [[nodiscard]] std::vector<std::string> distinct_names() const;

 private:
  Index rows_;
  std::vector<ResultColumn> columns_;
  std::vector<std::int32_t> likeliest_;
  std::vector<double> first_class_;
};

}  // namespace shardboost::cli
