#include "shardboost/table.hpp"

#include <fmt/format.h>

#include <utility>

#include "data/cells.hpp"

namespace shardboost {
namespace {

template <class T>
Table view_matrix(const T* values, Index rows, Index columns, ColumnType type) {
  if (rows < 0 || columns < 0) throw InputError("a matrix cannot have a negative size");
  Table table{.rows = rows, .columns = {}, .named = false};
  table.columns.reserve(static_cast<std::size_t>(columns));
  for (Index column = 0; column < columns; ++column) {
    table.columns.push_back({.name = fmt::format("f{}", column),
                             .type = type,
                             .data = values == nullptr || rows == 0 ? nullptr : values + column,
                             .stride = columns * static_cast<Index>(sizeof(T))});
  }
  return table;
}

}  // namespace

Index value_bytes(ColumnType type) {
  return with_stored_type(type, [](auto value) { return Index{sizeof(value)}; });
}

Table Table::from_matrix(const float* values, Index rows, Index columns) {
  return view_matrix(values, rows, columns, ColumnType::float32);
}

Table Table::from_matrix(const double* values, Index rows, Index columns) {
  return view_matrix(values, rows, columns, ColumnType::float64);
}

CellError::CellError(Source source, Index row, std::string column, std::string problem)
    : InputError(fmt::format("row {}{}: {}", row,
                             source == Source::validation ? " of the validation data" : "",
                             problem)),
      source(source),
      row(row),
      column(std::move(column)),
      problem(std::move(problem)) {}

}  // namespace shardboost
