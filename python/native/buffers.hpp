#pragma once

#include <nanobind/nanobind.h>

#include <algorithm>
#include <memory>
#include <string_view>

#include "shardboost/table.hpp"

/// Arrays through Python's buffer protocol, which counts strides in bytes. DLPack counts elements,
/// and cannot describe a field of a packed record array.
namespace shardboost::python {

/// Holds the array. The last owner need not have the GIL.
inline std::shared_ptr<const Py_buffer> open_buffer(nanobind::handle array, int axes,
                                                    int flags = PyBUF_RECORDS_RO) {
  auto opened = std::make_unique<Py_buffer>();
  if (PyObject_GetBuffer(array.ptr(), opened.get(), flags) != 0) throw nanobind::python_error();
  const std::shared_ptr<const Py_buffer> buffer(opened.release(), [](Py_buffer* held) {
    const nanobind::gil_scoped_acquire gil;
    PyBuffer_Release(held);
    delete held;
  });
  if (buffer->ndim != axes) throw nanobind::type_error("an array has the wrong number of axes");
  return buffer;
}

inline ColumnType number_type(const Py_buffer& buffer) {
  using enum ColumnType;
  std::string_view format = buffer.format;
  if (format.starts_with('=') || format.starts_with('<')) format.remove_prefix(1);
  const auto among = [format](std::string_view letters) {
    return format.size() == 1 && letters.find(format) != std::string_view::npos;
  };
  const auto by_size = [&](std::initializer_list<ColumnType> types) {
    return *std::ranges::find(types, buffer.itemsize, value_bytes);
  };
  if (among("fd")) return by_size({float32, float64});
  if (among("bhilq")) return by_size({int8, int16, int32, int64});
  if (among("?BHILQ")) return by_size({uint8, uint16, uint32, uint64});
  throw nanobind::type_error("an array is not of booleans, integers, floats or doubles");
}

}  // namespace shardboost::python
