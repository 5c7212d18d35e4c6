#pragma once

#include <nanobind/nanobind.h>

/// Each adds its part of the module, from the file of its name.
namespace shardboost::python {

void bind_runtime(nanobind::module_& module);
void bind_tables(nanobind::module_& module);
void bind_gpu_arrays(nanobind::module_& module);
void bind_parameters(nanobind::module_& module);
void bind_model(nanobind::module_& module);
void bind_predictor(nanobind::module_& module);
void bind_explain(nanobind::module_& module);
void bind_exchange(nanobind::module_& module);
void bind_custom(nanobind::module_& module);
void bind_folds(nanobind::module_& module);
void bind_cluster(nanobind::module_& module);
void bind_training(nanobind::module_& module);

}  // namespace shardboost::python
