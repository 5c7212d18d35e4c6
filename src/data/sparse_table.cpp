#include <fmt/format.h>

#include <algorithm>
#include <functional>
#include <numeric>
#include <utility>

#include "data/cells.hpp"
#include "runtime/host_resources.hpp"

namespace shardboost {
namespace {

/// Lines of entries. The spans are the caller's, or those of OwnLines.
template <class Start, class Place, class Value>
struct Lines {
  Span<const Start> starts;
  Span<const Place> places;
  Span<const Value> values;

  [[nodiscard]] Index count() const { return starts.size() - 1; }
  [[nodiscard]] Span<const Place> places_of(Index line) const {
    return places.subspan(starts[line], starts[line + 1] - starts[line]);
  }
};

template <class Value>
struct OwnLines {
  std::vector<Index> starts;
  std::vector<std::int32_t> places;
  std::vector<Value> values;

  [[nodiscard]] Lines<Index, std::int32_t, Value> view() const { return {starts, places, values}; }
};

template <class... Types>
void check_lines(const Lines<Types...>& lines, Index count, Index length) {
  if (std::min(count, length) < 0 || std::max(count, length) > max_rows) {
    throw InputError(
        fmt::format("a sparse matrix must have from 0 to {} rows and columns", max_rows));
  }
  if (lines.count() != count || lines.starts[0] < 0 || !std::ranges::is_sorted(lines.starts) ||
      lines.starts[count] > std::min(lines.places.size(), lines.values.size())) {
    throw InputError("a sparse matrix is damaged: its index pointers do not divide its entries");
  }
  for (Index entry = lines.starts[0]; entry < lines.starts[count]; ++entry) {
    if (lines.places[entry] >= 0 && lines.places[entry] < length) continue;
    throw InputError(fmt::format("a sparse matrix is damaged: it has the index {}, outside 0 to {}",
                                 lines.places[entry], length - 1));
  }
}

/// Even an empty column has a name, a reader, bins and cells, made before a run is placed.
void check_room(Index columns) {
  constexpr Index columns_per_mebibyte = 1300;
  constexpr Index always_fits = 64;
  const Index need = columns / columns_per_mebibyte;
  if (need < always_fits) return;
  const auto supply = static_cast<Index>(free_host_memory() >> 20);
  if (need <= supply) return;
  throw DeviceError(
      fmt::format("out of memory: a sparse matrix of {} columns needs about {} MiB, and {} MiB are "
                  "free; drop its empty columns, or hash into fewer",
                  columns, need, supply));
}

/// Adds up neighbouring entries that have the same place.
template <class Value>
void add_repeats(OwnLines<Value>& lines) {
  auto& [starts, places, values] = lines;
  Index kept = 0;
  for (std::size_t line = 0; line + 1 < starts.size(); ++line) {
    for (Index entry = std::exchange(starts[line], kept); entry < starts[line + 1]; ++entry) {
      if (kept > starts[line] && places[kept - 1] == places[entry]) {
        values[kept - 1] += values[entry];
      } else {
        places[kept] = places[entry];
        values[kept++] = values[entry];
      }
    }
  }
  starts.back() = kept;
}

/// The `length` lines that cross these, each in order.
template <class Start, class Place, class Value>
OwnLines<Value> transposed(const Lines<Start, Place, Value>& lines, Index length) {
  OwnLines<Value> out{.starts = std::vector<Index>(length + 1), .places = {}, .values = {}};
  for (Index entry = lines.starts[0]; entry < lines.starts[lines.count()]; ++entry) {
    ++out.starts[lines.places[entry] + 1];
  }
  std::partial_sum(out.starts.begin(), out.starts.end(), out.starts.begin());
  out.places.resize(out.starts.back());
  out.values.resize(out.starts.back());
  std::vector<Index> ends = out.starts;
  for (Index line = 0; line < lines.count(); ++line) {
    for (Index entry = lines.starts[line]; entry < lines.starts[line + 1]; ++entry) {
      const Index end = ends[lines.places[entry]]++;
      out.places[end] = static_cast<std::int32_t>(line);
      out.values[end] = lines.values[entry];
    }
  }
  add_repeats(out);
  return out;
}

template <class Start, class Value>
Table view_columns(const Lines<Start, std::int32_t, Value>& lines, Index rows) {
  Table table = Table::from_matrix(static_cast<const Value*>(nullptr), rows, lines.count());
  for (Index line = 0; line < lines.count(); ++line) {
    Column& column = table.columns[line];
    column.data = lines.values.data() + lines.starts[line];
    column.stride = sizeof(Value);
    column.listed_rows = lines.places_of(line);
  }
  return table;
}

template <class... Types>
Table copy_rows(const Lines<Types...>& rows, Index columns) {
  const auto storage = std::make_shared<decltype(transposed(rows, 0))>(transposed(rows, columns));
  Table table = view_columns(storage->view(), rows.count());
  table.storage = storage;
  return table;
}

template <class Body>
Table with_lines(const CompressedMatrix& matrix, Index count, Index length, const Body& body) {
  return std::visit(
      [&]<class Start, class Place, class Value>(Span<const Start> starts, Span<const Place> places,
                                                 Span<const Value> values) {
        const Lines<Start, Place, Value> lines{starts, places, values};
        check_lines(lines, count, length);
        check_room(matrix.columns);
        return body(lines);
      },
      matrix.starts, matrix.indices, matrix.values);
}

}  // namespace

Table Table::from_csr(const CompressedMatrix& matrix) {
  return with_lines(matrix, matrix.rows, matrix.columns,
                    [&](const auto& rows) { return copy_rows(rows, matrix.columns); });
}

Table Table::from_csc(const CompressedMatrix& matrix) {
  return with_lines(
      matrix, matrix.columns, matrix.rows,
      [&]<class Start, class Place, class Value>(const Lines<Start, Place, Value>& columns) {
        if constexpr (std::is_same_v<Place, std::int32_t>) {
          bool in_order = true;
          for (Index column = 0; in_order && column < columns.count(); ++column) {
            const auto rows = columns.places_of(column);
            in_order = std::ranges::adjacent_find(rows, std::greater_equal()) == rows.end();
          }
          if (in_order) return view_columns(columns, matrix.rows);
        }
        return copy_rows(transposed(columns, matrix.rows).view(), matrix.columns);
      });
}

}  // namespace shardboost
