#include "tables.hpp"

#include <fmt/format.h>

#include <list>
#include <memory>
#include <string_view>
#include <utility>

namespace shardboost::python {
namespace {

namespace nb = nanobind;

/// Holds the buffers behind one table. The buffer protocol is used because it counts strides in
/// bytes; DLPack counts elements, and cannot describe a field of a packed record array.
class Buffers {
 public:
  explicit Buffers(std::shared_ptr<const void> earlier = nullptr) : earlier_(std::move(earlier)) {}
  Buffers(const Buffers&) = delete;
  Buffers& operator=(const Buffers&) = delete;

  ~Buffers() {
    const nb::gil_scoped_acquire gil;
    for (Py_buffer& buffer : buffers_) PyBuffer_Release(&buffer);
  }

  const Py_buffer& open(nb::handle array, int dimensions) {
    Py_buffer& buffer = buffers_.emplace_back();
    if (PyObject_GetBuffer(array.ptr(), &buffer, PyBUF_RECORDS_RO) != 0) throw nb::python_error();
    if (buffer.ndim != dimensions) throw nb::type_error("an array has the wrong number of axes");
    return buffer;
  }

 private:
  std::shared_ptr<const void> earlier_;
  std::list<Py_buffer> buffers_;
};

ColumnType column_type(const Py_buffer& buffer) {
  std::string_view format = buffer.format;
  if (format.starts_with('=')) format.remove_prefix(1);  // Native byte order, not aligned.
  if (format == "f") return ColumnType::float32;
  if (format == "d") return ColumnType::float64;
  if (format == "i") return ColumnType::category;
  throw nb::type_error("an array is not of float32, float64 or int32");
}

Column view_column(Buffers& buffers, const ArrayColumn& column, Index rows) {
  const Py_buffer& buffer = buffers.open(column.values, 1);
  if (buffer.shape[0] != rows) {
    throw InputError(fmt::format("{} has {} values, but its features have {} rows", column.name,
                                 buffer.shape[0], rows));
  }
  return {.name = column.name,
          .type = column_type(buffer),
          .data = buffer.buf,
          .stride = buffer.strides[0],
          .categories = column.categories};
}

}  // namespace

Table view_matrix(nb::handle matrix) {
  const auto buffers = std::make_shared<Buffers>();
  const Py_buffer& buffer = buffers->open(matrix, 2);
  const ColumnType type = column_type(buffer);
  Table table{.rows = buffer.shape[0], .columns = {}, .named = false, .storage = buffers};
  table.columns.reserve(buffer.shape[1]);
  for (Index index = 0; index < buffer.shape[1]; ++index) {
    table.columns.push_back(
        {.name = fmt::format("f{}", index),
         .type = type,
         .data = static_cast<const std::byte*>(buffer.buf) + index * buffer.strides[1],
         .stride = buffer.strides[0]});
  }
  return table;
}

Table view_columns(Index rows, const std::vector<ArrayColumn>& columns) {
  const auto buffers = std::make_shared<Buffers>();
  Table table{.rows = rows, .columns = {}, .named = true, .storage = buffers};
  table.columns.reserve(columns.size());
  for (const auto& column : columns) table.columns.push_back(view_column(*buffers, column, rows));
  return table;
}

LabelledTable view_labelled(const Table& features, const ArrayColumn& target,
                            const std::optional<ArrayColumn>& weight,
                            const std::optional<ArrayColumn>& offset,
                            const std::optional<ArrayColumn>& query) {
  const auto buffers = std::make_shared<Buffers>(features.storage);
  LabelledTable data{.features = features, .target = view_column(*buffers, target, features.rows)};
  if (weight) data.weight = view_column(*buffers, *weight, features.rows);
  if (offset) data.offset = view_column(*buffers, *offset, features.rows);
  if (query) data.query = view_column(*buffers, *query, features.rows);
  data.features.storage = buffers;
  return data;
}

}  // namespace shardboost::python
