#pragma once

#include "data/objective_traits.hpp"
#include "shardboost/runtime/config.hpp"

/// From a model's sums to what users see, on the host.
namespace shardboost {

struct MarginRows {
  int outputs;
  Index rows;
  /// Each output's sums are `stride` after the last one's.
  const float* sums;
  Index stride;
  double centre;
  double scale;
  /// Null if there are none.
  const double* offsets;

  [[nodiscard]] SB_HOST_DEVICE double at(Index row, int output) const {
    const double margin = centre + scale * sums[output * stride + row];
    return offsets != nullptr ? margin + offsets[row] : margin;
  }
};

/// Of two classes, users see only the probability of the last.
SB_HOST_DEVICE constexpr int response_count(Link link, int outputs) {
  return link == Link::softmax && outputs == 2 ? 1 : outputs;
}

/// Writes `outputs` margins for each row.
void write_margins(MarginRows margins, double* out);
/// Writes `response_count` values for each row.
void respond(Link link, MarginRows margins, double* out);

/// What the labels of a fit with the log link were divided by.
double log_link_unit(double centre);

}  // namespace shardboost
