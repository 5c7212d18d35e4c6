#pragma once

#include <bit>
#include <cstring>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "data/arrow_abi.hpp"
#include "shardboost/table.hpp"

namespace shardboost {

/// Consecutive rows of an Arrow array.
class ArrowChunk {
 public:
  explicit ArrowChunk(const ArrowArray& array) : ArrowChunk(array, array) {}
  /// A column of a batch, whose own offset comes on top of the column's.
  ArrowChunk(const ArrowArray& column, const ArrowArray& batch)
      : array_(&column),
        first_(column.offset + (&column == &batch ? 0 : batch.offset)),
        rows_(batch.length) {}

  [[nodiscard]] const ArrowArray& array() const { return *array_; }
  [[nodiscard]] Index rows() const { return rows_; }
  /// A count of -1 means that nobody has counted.
  [[nodiscard]] bool may_have_nulls() const {
    return array_->null_count != 0 && array_->n_buffers > 0 && array_->buffers[0] != nullptr;
  }
  [[nodiscard]] bool is_null(Index row) const { return may_have_nulls() && !bit(row, 0); }
  template <class Body>
  void for_each_null(const Body& body) const {
    if (!may_have_nulls()) return;
    for (Index byte = first_ / 8; byte * 8 < first_ + rows_; ++byte) {
      for (unsigned nulls = ~buffer(0)[byte] & 0xFF; nulls != 0; nulls &= nulls - 1) {
        const Index row = byte * 8 + std::countr_zero(nulls) - first_;
        if (row >= 0 && row < rows_) body(row);
      }
    }
  }

  [[nodiscard]] const char* buffer(Index number) const {
    return static_cast<const char*>(array_->buffers[number]);
  }
  [[nodiscard]] bool bit(Index row, Index buffer_number = 1) const {
    const Index place = first_ + row;
    return (buffer(buffer_number)[place >> 3] >> (place & 7) & 1) != 0;
  }
  [[nodiscard]] const char* address(Index row, Index value_bytes) const {
    return buffer(1) + (first_ + row) * value_bytes;
  }
  template <class T>
  [[nodiscard]] T at(Index row) const {
    T value;
    std::memcpy(&value, address(row, sizeof(T)), sizeof(T));
    return value;
  }

 private:
  const ArrowArray* array_;
  Index first_;
  Index rows_;
};

/// One column of a stream.
struct ArrowColumn {
  std::string name;
  const ArrowSchema* schema = nullptr;
  /// None is empty.
  std::vector<ArrowChunk> chunks = {};

  [[nodiscard]] std::string_view format() const { return schema->format; }
  [[nodiscard]] Index rows() const {
    Index rows = 0;
    for (const ArrowChunk& chunk : chunks) rows += chunk.rows();
    return rows;
  }
};

struct ImportedColumn {
  Column column;
  /// Null if the column views Arrow's memory.
  std::shared_ptr<const void> storage = nullptr;
};

/// A column with a `T` of its own for each row, which `fill(chunk, out)` writes.
template <class T, class Fill>
ImportedColumn convert_chunks(const ArrowColumn& source, ColumnType type, const Fill& fill) {
  const std::shared_ptr<T[]> values = std::make_unique_for_overwrite<T[]>(source.rows());
  T* out = values.get();
  for (const ArrowChunk& chunk : source.chunks) {
    fill(chunk, out);
    out += chunk.rows();
  }
  return {{.name = source.name, .type = type, .data = values.get(), .stride = sizeof(T)}, values};
}

/// For the formats of integers, floats and doubles, whose values can be read as they are.
std::optional<ColumnType> plain_arrow_type(std::string_view format);

/// Nothing for a type that is not numbers, booleans or times.
std::optional<ImportedColumn> import_arrow_numbers(const ArrowColumn& source);

/// Nothing for a type that is not text, or a dictionary of text, integers, floats or booleans.
std::optional<ImportedColumn> import_arrow_categories(const ArrowColumn& source);

}  // namespace shardboost
