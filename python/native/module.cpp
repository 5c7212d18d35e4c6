// shardboost._native: the C++ interface as it is. python/shardboost gives it its public form.

#include <system_error>

#include "bindings.hpp"

namespace shardboost::python {
namespace {

namespace nb = nanobind;

/// nanobind already raises ValueError for an InputError and MemoryError for bad_alloc.
void raise_os_error(const std::exception_ptr& exception, void* /*payload*/) {
  try {
    std::rethrow_exception(exception);
  } catch (const std::system_error& error) {
    PyErr_SetObject(PyExc_OSError, nb::make_tuple(error.code().value(), error.what()).ptr());
  }
}

}  // namespace

NB_MODULE(_native, module) {
  module.attr("version") = SHARDBOOST_VERSION;
  nb::set_leak_warnings(false);  // A daemon thread may rightly hold a model at exit.
  nb::register_exception_translator(raise_os_error);
  bind_runtime(module);
  bind_tables(module);
  bind_gpu_arrays(module);
  bind_parameters(module);
  bind_model(module);
  bind_predictor(module);
  bind_explain(module);
  bind_exchange(module);
  bind_custom(module);
  bind_folds(module);
  bind_cluster(module);
  bind_training(module);
}

}  // namespace shardboost::python
