#include "input/arrow_column.hpp"

#include <arrow/array.h>
#include <arrow/array/builder_binary.h>
#include <arrow/c/abi.h>
#include <arrow/c/bridge.h>
#include <arrow/chunked_array.h>
#include <arrow/compute/cast.h>

#include <cmath>

#include "data/long_integers.hpp"
#include "data/number_reader.hpp"
#include "input/arrow_status.hpp"
#include "shardboost/arrow.hpp"

namespace shardboost::cli {
namespace {

using arrow::Type;
using Array = std::shared_ptr<arrow::Array>;

/// Unchecked: text is checked where rows are known.
template <class ArrayType>
std::shared_ptr<ArrayType> cast(const Array& array, const std::string& path) {
  const auto type = arrow::TypeTraits<typename ArrayType::TypeClass>::type_singleton();
  return std::static_pointer_cast<ArrayType>(
      checked(arrow::compute::Cast(*array, type, arrow::compute::CastOptions::Unsafe()), path));
}

CellKind kind_of(Type::type id, const Column& column) {
  if (column.dates) return CellKind::date;
  if (id == Type::BOOL) return CellKind::boolean;
  return arrow::is_time(id) ? CellKind::time : CellKind::number;
}

template <class Number>
Piece copy_numbers(const NumberReader& reader, CellKind kind, Index filled) {
  std::vector<Number> values(static_cast<std::size_t>(reader.cells().rows()));
  reader.read({0, std::ssize(values)}, values.data());
  Census census;
  const auto first = std::ranges::find_if_not(values, [](Number x) { return std::isnan(x); });
  if (first != values.end()) census.add(kind, first - values.begin(), number_text(*first), filled);
  return {std::move(values), std::move(census)};
}

template <class Integer>
bool any_rounded(const Cells& cells) {
  for (Index row = 0; row < cells.rows(); ++row) {
    if (is_rounded(cells.at<Integer>(row))) return true;
  }
  return false;
}

/// The library's importer gives the values, so that they are those of a data frame.
Piece import_numbers(const std::shared_ptr<arrow::ChunkedArray>& source, const std::string& path) {
  ArrowArrayStream stream{};
  check(arrow::ExportChunkedArray(source, &stream), path);
  const Table table = import_arrow(stream, {.threads = 1});
  const Column& column = table.columns[0];
  const NumberReader reader({column, table.rows, "column", CellError::Source::data}, column);
  const Type::type id = source->type()->id();
  const CellKind kind = kind_of(id, column);
  const Index filled = source->length() - source->null_count();
  Piece piece = id == Type::FLOAT || id == Type::HALF_FLOAT
                    ? copy_numbers<float>(reader, kind, filled)
                    : copy_numbers<double>(reader, kind, filled);
  piece.census.rounded =
      column.rounded ||
      (column.type == ColumnType::int64 && any_rounded<std::int64_t>(reader.cells())) ||
      (column.type == ColumnType::uint64 && any_rounded<std::uint64_t>(reader.cells()));
  return piece;
}

}  // namespace

ColumnText::ColumnText(const arrow::ChunkedArray& column, const std::string& path) {
  cells_.reserve(static_cast<std::size_t>(column.length()));
  for (const Array& chunk : column.chunks()) {
    if (chunk->type_id() != Type::DICTIONARY) {
      append(chunk, cells_, path);
      continue;
    }
    const auto& encoded = static_cast<const arrow::DictionaryArray&>(*chunk);
    std::vector<std::string_view> words;
    append(encoded.dictionary(), words, path);
    const auto codes = cast<arrow::Int64Array>(encoded.indices(), path);
    for (const auto code : *codes) {
      cells_.push_back(code ? words[static_cast<std::size_t>(*code)] : "");
    }
  }
}

void ColumnText::append(const Array& array, std::vector<std::string_view>& out,
                        const std::string& path) {
  const auto& text = owners_.emplace_back(cast<arrow::LargeStringArray>(array, path));
  const bool floating = arrow::is_floating(array->type_id());
  for (const auto cell : *text) out.push_back(!cell || (floating && cell == "nan") ? "" : *cell);
}

bool is_text(Type::type id) {
  return arrow::is_base_binary_like(id) || arrow::is_binary_view_like(id);
}

bool is_learnable(const arrow::DataType& type) {
  const Type::type id = type.id();
  if (id == Type::DICTIONARY) {
    return is_learnable(*static_cast<const arrow::DictionaryType&>(type).value_type());
  }
  return id == Type::NA || id == Type::BOOL || arrow::is_numeric(id) || arrow::is_decimal(id) ||
         is_text(id) || arrow::is_temporal(id) || id == Type::DURATION;
}

Array text_array(const std::vector<std::string_view>& cells, const std::string& path) {
  arrow::StringBuilder array;
  for (const std::string_view cell : cells) {
    check(cell.empty() ? array.AppendNull() : array.Append(cell), path);
  }
  return checked(array.Finish(), path);
}

std::shared_ptr<arrow::ChunkedArray> text_column(const arrow::ArrayVector& arrays) {
  return std::make_shared<arrow::ChunkedArray>(arrays, arrow::utf8());
}

Piece convert_column(const std::shared_ptr<arrow::ChunkedArray>& column, Reading reading,
                     const std::string& path) {
  const Type::type id = column->type()->id();
  const bool words = is_text(id) || id == Type::DICTIONARY;
  if (reading == Reading::text || (words && reading != Reading::number) ||
      (id == Type::BOOL && reading == Reading::label)) {
    return collect_words(ColumnText(*column, path).cells());
  }
  return words ? parse_cells(ColumnText(*column, path).cells(), Reading::number)
               : import_numbers(column, path);
}

}  // namespace shardboost::cli
