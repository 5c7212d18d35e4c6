#include <nanobind/ndarray.h>
#include <nanobind/stl/array.h>

#include <array>
#include <cstdint>
#include <memory>
#include <utility>

#include "bindings.hpp"
#include "gil.hpp"
#include "runtime/gpu_memory.hpp"
#include "shardboost/table.hpp"

namespace shardboost::python {
namespace {

namespace nb = nanobind;

using Axes = std::array<Index, 2>;

/// `kind` is numpy's letter, or B for bfloat16.
ColumnType gpu_type(char kind, Index bytes) {
  using enum ColumnType;
  constexpr std::array<std::pair<char, ColumnType>, 13> types{{{'b', uint8},
                                                               {'i', int8},
                                                               {'i', int16},
                                                               {'i', int32},
                                                               {'i', int64},
                                                               {'u', uint8},
                                                               {'u', uint16},
                                                               {'u', uint32},
                                                               {'u', uint64},
                                                               {'B', bfloat16},
                                                               {'f', float16},
                                                               {'f', float32},
                                                               {'f', float64}}};
  for (const auto& [letter, type] : types) {
    if (letter == kind && value_bytes(type) == bytes) return type;
  }
  throw nb::type_error("a GPU array must hold booleans, integers, or floats of 16 to 64 bits");
}

char kind_of(nb::dlpack::dtype dtype) {
  using Code = nb::dlpack::dtype_code;
  constexpr std::array<std::pair<Code, char>, 5> kinds{{{Code::Bool, 'b'},
                                                        {Code::Int, 'i'},
                                                        {Code::UInt, 'u'},
                                                        {Code::Float, 'f'},
                                                        {Code::Bfloat, 'B'}}};
  for (const auto& [code, letter] : kinds) {
    if (static_cast<Code>(dtype.code) == code && dtype.lanes == 1) return letter;
  }
  return '?';
}

/// `strides` are in bytes.
Table view_on(Device device, const void* data, ColumnType type, Axes shape, Axes strides) {
  Table table = Table::from_matrix(static_cast<const float*>(nullptr), shape[0], shape[1]);
  for (Index index = 0; Column& column : table.columns) {
    column.type = type;
    column.data = shape[0] > 0 ? static_cast<const std::byte*>(data) + index++ * strides[1] : data;
    column.stride = strides[0];
    column.device = device;
  }
  return table;
}

void wait_without_gil(int gpu, std::uintptr_t stream) {
  Gil().without([&] { wait_for_stream(Device::cuda(gpu), stream); });
}

Table view_dlpack(const nb::ndarray<nb::ro, nb::ndim<2>>& array) {
  const auto bytes = static_cast<Index>(array.itemsize());
  Table table = view_on(Device::cuda(array.device_id()), array.data(),
                        gpu_type(kind_of(array.dtype()), bytes),
                        {static_cast<Index>(array.shape(0)), static_cast<Index>(array.shape(1))},
                        {array.stride(0) * bytes, array.stride(1) * bytes});
  table.storage = std::make_shared<nb::ndarray<nb::ro, nb::ndim<2>>>(array);
  return table;
}

Table view_gpu_address(std::uintptr_t address, char kind, Index bytes, Axes shape, Axes strides,
                       std::uintptr_t stream, nb::object owner) {
  const ColumnType type = gpu_type(kind, bytes);
  // An empty array has no address, and so no GPU.
  if (shape[0] == 0 || shape[1] == 0) return view_on({}, nullptr, ColumnType::float32, shape, {});
  const auto* const data = reinterpret_cast<const void*>(address);  // NOLINT(*-int-to-ptr)
  const Device device = device_of(data);
  if (!device.is_gpu()) {
    const std::string absence = find_gpus().absence;
    throw InputError("the array says that it is on a GPU, but " +
                     (absence.empty() ? "its address is not" : absence));
  }
  wait_without_gil(device.id, stream);
  Table table = view_on(device, data, type, shape, strides);
  table.storage = std::shared_ptr<PyObject>(owner.release().ptr(), [](PyObject* object) {
    const nb::gil_scoped_acquire gil;
    Py_DECREF(object);
  });
  return table;
}

}  // namespace

void bind_gpu_arrays(nb::module_& module) {
  module.def("wait_for_stream", wait_without_gil);
  module.def("view_dlpack", view_dlpack, nb::arg().noconvert());
  module.def("view_gpu_address", view_gpu_address);
}

}  // namespace shardboost::python
