#include "tables.hpp"

#include <fmt/format.h>
#include <nanobind/ndarray.h>
#include <nanobind/stl/optional.h>
#include <nanobind/stl/string.h>
#include <nanobind/stl/unordered_set.h>
#include <nanobind/stl/vector.h>

#include <limits>
#include <utility>

#include "bindings.hpp"
#include "buffers.hpp"
#include "data/seconds.hpp"
#include "gil.hpp"
#include "shardboost/arrow.hpp"

namespace shardboost::python {
namespace {

namespace nb = nanobind;

std::shared_ptr<const void> hold_together(Storages storages) {
  return std::make_shared<Storages>(std::move(storages));
}

HeldColumn view_numbers(std::string name, nb::handle values, bool rounded) {
  const auto buffer = open_buffer(values, 1);
  return {{.name = std::move(name),
           .type = number_type(*buffer),
           .data = buffer->buf,
           .stride = buffer->strides[0],
           .rounded = rounded},
          buffer->shape[0],
          buffer};
}

HeldColumn view_categories(std::string name, nb::handle codes,
                           std::vector<std::string> categories) {
  HeldColumn held = view_numbers(std::move(name), codes, false);
  if (held.column.type != ColumnType::int32) throw nb::type_error("codes are not of int32");
  held.column.type = ColumnType::category;
  held.column.categories = std::move(categories);
  return held;
}

/// `ticks` are those of numpy's dates or durations.
HeldColumn convert_ticks(std::string name,
                         const nb::ndarray<const std::int64_t, nb::ndim<1>, nb::device::cpu>& ticks,
                         std::int64_t ticks_per_second, bool dates) {
  constexpr std::int64_t not_a_time = std::numeric_limits<std::int64_t>::min();
  const auto rows = static_cast<Index>(ticks.size());
  const std::shared_ptr<double[]> seconds = std::make_unique_for_overwrite<double[]>(rows);
  const auto given = ticks.view();
  for (Index row = 0; row < rows; ++row) {
    seconds[row] = given(row) == not_a_time ? std::numeric_limits<double>::quiet_NaN()
                                            : to_seconds(given(row), ticks_per_second);
  }
  return {{.name = std::move(name),
           .type = ColumnType::float64,
           .data = seconds.get(),
           .stride = sizeof(double),
           .dates = dates},
          rows,
          seconds};
}

/// The values of a packed array, as a span of whichever of the two types they have.
template <class Narrow, class Wide>
std::variant<Span<const Narrow>, Span<const Wide>> view_packed(nb::handle array,
                                                               Storages& storages) {
  const auto buffer = open_buffer(array, 1, PyBUF_C_CONTIGUOUS | PyBUF_FORMAT);
  storages.push_back(buffer);
  constexpr bool whole = std::is_integral_v<Narrow>;
  const ColumnType type = number_type(*buffer);
  if (type == (whole ? ColumnType::int32 : ColumnType::float32)) {
    return Span<const Narrow>(static_cast<const Narrow*>(buffer->buf), buffer->shape[0]);
  }
  if (type == (whole ? ColumnType::int64 : ColumnType::float64)) {
    return Span<const Wide>(static_cast<const Wide*>(buffer->buf), buffer->shape[0]);
  }
  throw nb::type_error("an array of a sparse matrix has the wrong dtype");
}

Table view_compressed(bool by_rows, bool in_place, Index rows, Index columns, nb::handle starts,
                      nb::handle indices, nb::handle values) {
  Storages storages;
  const CompressedMatrix matrix{rows, columns,
                                view_packed<std::int32_t, std::int64_t>(starts, storages),
                                view_packed<std::int32_t, std::int64_t>(indices, storages),
                                view_packed<float, double>(values, storages)};
  Table table = Gil().without([&] {
    if (by_rows && in_place)
      return Table{.rows = rows, .columns = {}, .named = false, .csr = matrix};
    return by_rows ? Table::from_csr(matrix) : Table::from_csc(matrix);
  });
  storages.push_back(table.storage);
  table.storage = hold_together(std::move(storages));
  return table;
}

Table view_matrix(nb::handle matrix) {
  const auto buffer = open_buffer(matrix, 2);
  const ColumnType type = number_type(*buffer);
  Table table =
      Table::from_matrix(static_cast<const float*>(nullptr), buffer->shape[0], buffer->shape[1]);
  table.storage = buffer;
  for (Index index = 0; Column& column : table.columns) {
    column.type = type;
    column.data = static_cast<const std::byte*>(buffer->buf) + index++ * buffer->strides[1];
    column.stride = buffer->strides[0];
  }
  return table;
}

/// `stream` is what `__arrow_c_stream__` returns.
Table read_arrow(const nb::capsule& stream,
                 const std::optional<std::unordered_set<std::string>>& only, int threads) {
  auto* const source = static_cast<ArrowArrayStream*>(stream.data("arrow_array_stream"));
  const ArrowOptions options{
      .wanted = [&](std::string_view name) { return !only || only->contains(std::string(name)); },
      .threads = threads};
  return Gil().without([&] { return import_arrow(*source, options); });
}

HeldColumn sole_column(const Table& table, std::string name) {
  if (table.columns.size() != 1) throw InputError(name + " must have one value a row");
  HeldColumn held{table.columns.front(), table.rows, table.storage};
  held.column.name = std::move(name);
  return held;
}

Table join_columns(Index rows, const std::vector<const HeldColumn*>& columns, bool named) {
  Table table{.rows = rows, .columns = {}, .named = named};
  Storages storages;
  for (const HeldColumn* held : columns) {
    table.columns.push_back(held->for_rows(rows));
    storages.push_back(held->storage);
  }
  table.storage = hold_together(std::move(storages));
  return table;
}

LabelledTable join_labels(const Table& features, const HeldColumn& target,
                          const MaybeColumn& weight, const MaybeColumn& offset,
                          const MaybeColumn& query) {
  const Index rows = features.rows;
  LabelledTable data{features, target.for_rows(rows), for_rows(weight, rows),
                     for_rows(offset, rows), for_rows(query, rows)};
  Storages storages{features.storage, target.storage};
  for (const MaybeColumn* role : {&weight, &offset, &query}) {
    if (*role) storages.push_back((*role)->storage);
  }
  data.features.storage = hold_together(std::move(storages));
  return data;
}

std::optional<std::vector<std::string>> column_names(const LabelledTable& data) {
  if (!data.features.named) return std::nullopt;
  std::vector<std::string> names;
  names.reserve(data.features.columns.size());
  for (const Column& column : data.features.columns) names.push_back(column.name);
  return names;
}

}  // namespace

const Column& HeldColumn::for_rows(Index table_rows) const {
  if (rows == table_rows) return column;
  throw InputError(fmt::format("{} has {} values, but its features have {} rows", column.name, rows,
                               table_rows));
}

void bind_tables(nb::module_& module) {
  nb::class_<HeldColumn>(module, "Column")
      .def_static("from_numbers", view_numbers)
      .def_static("from_codes", view_categories)
      .def_static("from_ticks", convert_ticks)
      .def_static("from_table", sole_column);
  nb::class_<Table>(module, "Table")
      .def_ro("rows", &Table::rows)
      .def_static("from_matrix", view_matrix)
      .def_static("from_compressed", view_compressed)
      .def_static("from_arrow", read_arrow, nb::arg(), nb::arg().none(), nb::arg())
      .def_static("from_columns", join_columns);
  nb::class_<LabelledTable>(module, "LabelledTable")
      .def_prop_ro("rows", [](const LabelledTable& data) { return data.features.rows; })
      .def_prop_ro("names", column_names)
      .def_static("from_parts", join_labels);
}

}  // namespace shardboost::python
