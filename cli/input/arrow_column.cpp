#include "input/arrow_column.hpp"

#include <arrow/array.h>
#include <arrow/chunked_array.h>
#include <arrow/compute/cast.h>

#include <cmath>
#include <limits>
#include <optional>

#include "input/arrow_status.hpp"

namespace shardboost::cli {
namespace {

using arrow::Type;
using Array = std::shared_ptr<arrow::Array>;

/// How a date, time or duration is counted.
struct Clock {
  CellKind kind;
  std::int64_t ticks_per_second;
  std::int64_t seconds_per_tick = 1;
};

template <class TemporalType>
std::int64_t ticks_per_second(const arrow::DataType& type) {
  constexpr std::array<std::int64_t, 4> by_unit = {1, 1'000, 1'000'000, 1'000'000'000};
  return by_unit.at(static_cast<const TemporalType&>(type).unit());
}

std::optional<Clock> clock_of(const arrow::DataType& type) {
  switch (type.id()) {
    case Type::DATE32:
      return Clock{CellKind::date, 1, 86'400};
    case Type::DATE64:
      return Clock{CellKind::date, 1'000};
    case Type::TIMESTAMP:
      return Clock{CellKind::date, ticks_per_second<arrow::TimestampType>(type)};
    case Type::TIME32:
    case Type::TIME64:
      return Clock{CellKind::time, ticks_per_second<arrow::TimeType>(type)};
    case Type::DURATION:
      return Clock{CellKind::number, ticks_per_second<arrow::DurationType>(type)};
    default:
      return {};
  }
}

/// Unchecked: long integers round to the nearest double, and text is checked where rows are known.
template <class ArrayType>
std::shared_ptr<ArrayType> cast(const Array& array, const std::string& path) {
  const auto type = arrow::TypeTraits<typename ArrayType::TypeClass>::type_singleton();
  return std::static_pointer_cast<ArrayType>(
      checked(arrow::compute::Cast(*array, type, arrow::compute::CastOptions::Unsafe()), path));
}

/// `convert(chunk, out)` writes the chunk's values; those of its nulls do not matter.
template <class Number, class Convert>
Piece numbers(const arrow::ChunkedArray& column, CellKind kind, Convert convert) {
  std::vector<Number> values(static_cast<std::size_t>(column.length()));
  Number* out = values.data();
  for (const Array& chunk : column.chunks()) {
    convert(chunk, out);
    if (chunk->null_count() > 0) {
      for (Index row = 0; row < chunk->length(); ++row) {
        if (chunk->IsNull(row)) out[row] = std::numeric_limits<Number>::quiet_NaN();
      }
    }
    out += chunk->length();
  }
  Census census;
  const auto first = std::ranges::find_if_not(values, [](Number x) { return std::isnan(x); });
  if (first != values.end()) {
    census.add(kind, first - values.begin(), std::to_string(*first),
               column.length() - column.null_count());
  }
  return {std::move(values), std::move(census)};
}

template <class ArrayType>
Piece plain_numbers(const arrow::ChunkedArray& column, const std::string& path) {
  using Number = typename ArrayType::value_type;
  const CellKind kind = column.type()->id() == Type::BOOL ? CellKind::boolean : CellKind::number;
  return numbers<Number>(column, kind, [&](const Array& chunk, Number* out) {
    std::copy_n(cast<ArrayType>(chunk, path)->raw_values(), chunk->length(), out);
  });
}

Piece seconds(const arrow::ChunkedArray& column, Clock clock, const std::string& path) {
  const auto integer = column.type()->bit_width() == 32 ? arrow::int32() : arrow::int64();
  return numbers<double>(column, clock.kind, [&](const Array& chunk, double* out) {
    const auto ticks = cast<arrow::Int64Array>(checked(chunk->View(integer), path), path);
    for (Index row = 0; row < ticks->length(); ++row) {
      out[row] = to_seconds(ticks->Value(row) * clock.seconds_per_tick, clock.ticks_per_second);
    }
  });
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
         is_text(id) || clock_of(type);
}

Piece convert_column(const arrow::ChunkedArray& column, Reading reading, const std::string& path) {
  const Type::type id = column.type()->id();
  const bool words = is_text(id) || id == Type::DICTIONARY;
  if (reading == Reading::text || (words && reading != Reading::number) ||
      (id == Type::BOOL && reading == Reading::label)) {
    return collect_words(ColumnText(column, path).cells());
  }
  // Arrow's cast of a decimal can be a bit off the double that the same digits give in a CSV file.
  if (words || arrow::is_decimal(id)) {
    return parse_cells(ColumnText(column, path).cells(), Reading::number);
  }
  if (const auto clock = clock_of(*column.type())) return seconds(column, *clock, path);
  if (id == Type::FLOAT || id == Type::HALF_FLOAT) {
    return plain_numbers<arrow::FloatArray>(column, path);
  }
  return plain_numbers<arrow::DoubleArray>(column, path);
}

}  // namespace shardboost::cli
