#pragma once

#include <nanobind/nanobind.h>
#include <nanobind/ndarray.h>

#include <memory>
#include <utility>
#include <vector>

#include "shardboost/model.hpp"

/// Results as numpy arrays.
namespace shardboost::python {

/// The array takes over the vector's memory.
template <class T>
nanobind::object to_array(std::vector<T> values, std::initializer_list<std::size_t> shape) {
  auto owned = std::make_unique<std::vector<T>>(std::move(values));
  const nanobind::capsule owner(
      owned.get(), [](void* vector) noexcept { delete static_cast<std::vector<T>*>(vector); });
  return nanobind::ndarray<nanobind::numpy, T>(owned.release()->data(), shape, owner).cast();
}

template <class T>
nanobind::object to_array(std::vector<T> values) {
  const std::size_t size = values.size();
  return to_array(std::move(values), {size});
}

inline nanobind::object to_array(Predictions predictions) {
  if (predictions.outputs == 1) return to_array(std::move(predictions.values));
  const auto outputs = static_cast<std::size_t>(predictions.outputs);
  const std::size_t rows = predictions.values.size() / outputs;
  return to_array(std::move(predictions.values), {rows, outputs});
}

}  // namespace shardboost::python
