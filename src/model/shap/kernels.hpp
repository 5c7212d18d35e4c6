#pragma once

#include "model/shap/forest.hpp"

namespace shardboost::shap {

/// Each adds a job's terms to its sums. Host threads read the bins of whole tiles, and share the
/// rounds among the copies of the sums.
void add_on_host(ThreadPool& pool, const Job& job);
void add_on_gpu(Stream& stream, const Job& job);

/// Turns a job's finished sums into rows of the result. `out` and `biases`, of which there is one
/// for each output, are in device memory.
void write_values(Stream& stream, const Job& job, double unit, const double* biases, double* out);

}  // namespace shardboost::shap
