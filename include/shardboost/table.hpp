#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <variant>
#include <vector>

#include "shardboost/runtime/config.hpp"
#include "shardboost/runtime/device.hpp"
#include "shardboost/runtime/error.hpp"
#include "shardboost/runtime/span.hpp"

namespace shardboost {

enum class ColumnType : std::uint8_t {
  float32,   ///< NaN is missing.
  float64,   ///< NaN is missing.
  category,  ///< 32-bit positions in `categories`; a negative one is missing.
  int8,
  uint8,  ///< Booleans too.
  int16,
  uint16,
  int32,
  uint32,
  /// These two are rounded to doubles, except to match a model's categories. Training warns of a
  /// feature that so loses digits. Give classes, groups and queries past 2^53 as text.
  int64,
  uint64,
  float16,   ///< Only on a GPU.
  bfloat16,  ///< Only on a GPU.
};

/// The size of one stored value.
Index value_bytes(ColumnType type);

/// A borrowed view of one column. Values need not be aligned.
struct Column {
  std::string name;
  ColumnType type = ColumnType::float32;
  const void* data = nullptr;
  /// Bytes from one row's value to the next; may be negative or zero.
  std::ptrdiff_t stride = 0;
  /// UTF-8, in any order; unused and repeated entries are fine.
  std::vector<std::string> categories = {};
  /// Makes a column of floats sparse: `data` has a value for each of these rows, which ascend, and
  /// the other rows have zero.
  std::optional<Span<const std::int32_t>> listed_rows = std::nullopt;
  /// The numbers are instants, in seconds since 1970.
  bool dates = false;
  /// Whole numbers lost digits when they were made doubles, which training then warns of.
  bool rounded = false;
  /// Where `data` is. Only features can be on a GPU: all on the same one, dense, of numbers, and
  /// written before the call.
  Device device = {};
};

/// A borrowed sparse matrix as SciPy keeps it. Line k, a row or a column, has the entries from
/// `starts[k]` to `starts[k + 1]`. They may be in any order, and those at one place are added.
struct CompressedMatrix {
  using Integers = std::variant<Span<const std::int32_t>, Span<const std::int64_t>>;

  Index rows = 0;
  Index columns = 0;
  Integers starts;
  /// Each entry's place in its line.
  Integers indices;
  std::variant<Span<const float>, Span<const double>> values;
};

struct Table {
  Index rows = 0;
  std::vector<Column> columns;
  /// Named columns are matched to a model's by name; others by position, and are called f0, f1, ...
  bool named = true;
  /// Keeps the columns' memory alive, for tables that own it.
  std::shared_ptr<const void> storage = nullptr;
  /// In place of `columns`, for prediction and explanation alone: compressed rows, read in place.
  std::optional<CompressedMatrix> csr = std::nullopt;

  /// Views a row-major matrix as unnamed columns.
  static Table from_matrix(const float* values, Index rows, Index columns);
  static Table from_matrix(const double* values, Index rows, Index columns);
  /// Copies compressed rows into unnamed sparse columns.
  static Table from_csr(const CompressedMatrix& matrix);
  /// Views compressed columns as unnamed sparse ones; copies them if they are not in order.
  static Table from_csc(const CompressedMatrix& matrix);
};

/// Features with a target for each of their rows.
struct LabelledTable {
  Table features;
  Column target;
  std::optional<Column> weight = std::nullopt;
  /// Added to each row's margin, such as the log of an exposure. Prediction then needs one too.
  std::optional<Column> offset = std::nullopt;
  /// Rows with the same value are ranked against each other, and must be next to each other.
  std::optional<Column> query = std::nullopt;
};

/// Bad input at a known place, so that a caller that read it from a file can name the line.
/// `what()` is "row R: " or "row R of the validation data: " (counted from 0) and the problem.
class CellError : public InputError {
 public:
  enum class Source : std::uint8_t { data, validation };

  CellError(Source source, Index row, std::string column, std::string problem);

  Source source;
  Index row;
  std::string column;
  /// What is wrong and what to do, with the column's name.
  std::string problem;
  /// Which one, if the source is validation data.
  int validation_set = 0;
};

}  // namespace shardboost
