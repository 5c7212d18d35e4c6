#pragma once

#include "objective/objectives.hpp"
#include "objective/respond.hpp"

/// The work of `write_margins` and `respond`, for any device. It goes in passes over all its rows,
/// which a CPU does with vectors.
namespace shardboost {

SB_HOST_DEVICE inline void write_margin_rows(MarginRows margins, double* out) {
  if (margins.outputs == 1) {
    for (Index row = 0; row < margins.rows; ++row) out[row] = margins.at(row, 0);
    return;
  }
  for (Index row = 0; row < margins.rows; ++row) {
    for (int k = 0; k < margins.outputs; ++k) out[row * margins.outputs + k] = margins.at(row, k);
  }
}

SB_HOST_DEVICE inline void take_softmax(double* values, Index rows, int classes) {
  double* const end = values + rows * classes;
  for (double* row = values; row != end; row += classes) {
    double top = row[0];
    for (int k = 1; k < classes; ++k) top = exact::max(top, row[k]);
    for (int k = 0; k < classes; ++k) row[k] -= top;
  }
  for (Index k = 0; k < rows * classes; ++k) values[k] = exact::exp(values[k]);
  for (double* row = values; row != end; row += classes) {
    double sum = 0;
    for (int k = 0; k < classes; ++k) sum += row[k];
    for (int k = 0; k < classes; ++k) row[k] /= sum;
  }
}

/// By insertion, since they are few and nearly in order.
SB_HOST_DEVICE inline void sort_quantiles(double* values, int count) {
  for (int next = 1; next < count; ++next) {
    const double value = values[next];
    int place = next;
    for (; place > 0 && value < values[place - 1]; --place) values[place] = values[place - 1];
    values[place] = value;
  }
}

SB_HOST_DEVICE inline void respond_rows(Link link, MarginRows margins, double* out) {
  const Index rows = margins.rows;
  const int outputs = margins.outputs;
  if (response_count(link, outputs) == outputs) {
    write_margin_rows(margins, out);
  } else {
    for (Index row = 0; row < rows; ++row) out[row] = margins.at(row, 1) - margins.at(row, 0);
    link = Link::logit;
  }
  switch (link) {
    case Link::identity:
      // Several outputs are quantiles, which must not cross.
      for (Index row = 0; outputs > 1 && row < rows; ++row) {
        sort_quantiles(out + row * outputs, outputs);
      }
      return;
    case Link::logit:
      for (Index row = 0; row < rows; ++row) out[row] = Logistic::probability(out[row]);
      return;
    case Link::log:
      for (Index row = 0; row < rows; ++row) {
        // In two halves, since `exp` reaches only the root of the largest double.
        const double root = exact::exp(out[row] / 2);
        out[row] = root * root;
      }
      return;
    case Link::softmax:
      return take_softmax(out, rows, outputs);
  }
}

}  // namespace shardboost
