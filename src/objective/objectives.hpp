#pragma once

#include <cstdint>

#include "objective/exact_math.hpp"
#include "shardboost/custom.hpp"

namespace shardboost {

/// Keeps a Newton step finite where a probability has reached 0 or 1.
inline constexpr float smallest_hessian = 1e-16F;

/// To single precision, and small enough to square.
SB_HOST_DEVICE inline float narrow(double value) {
  return static_cast<float>(exact::clamp(value, -1e18, 1e18));
}

struct SquaredError {
  static constexpr bool output_per_class = false;

  SB_HOST_DEVICE static Gradient gradient(float margin, float label) {
    return {.first = margin - label, .second = 1};
  }
};

struct Logistic {
  static constexpr bool output_per_class = false;

  template <class Real>
  SB_HOST_DEVICE static Real probability(Real margin) {
    return 1 / (1 + exact::exp(-margin));
  }
  SB_HOST_DEVICE static Gradient gradient(float margin, float label) {
    const float p = probability(margin);
    return {.first = p - label, .second = exact::max(p * (1 - p), float{smallest_hessian})};
  }
};

/// Each class sees its margin less the row's `normaliser`, and a label of 1 if the row is its own.
struct Softmax {
  static constexpr bool output_per_class = true;
  /// The `Rows` that fill a CPU's vector.
  static constexpr int cpu_rows = 16;

  /// For `Rows` neighbouring rows, log of the sum of exp of their margins, which are `stride`
  /// apart.
  template <int Rows>
  SB_HOST_DEVICE static void normalisers(const float* margins, Index stride, int classes,
                                         float* out) {
    float top[Rows];
    float sum[Rows] = {};
    for (int row = 0; row < Rows; ++row) top[row] = margins[row];
    for (int k = 1; k < classes; ++k) {
      for (int row = 0; row < Rows; ++row) {
        top[row] = exact::max(top[row], margins[k * stride + row]);
      }
    }
    for (int k = 0; k < classes; ++k) {
      for (int row = 0; row < Rows; ++row) {
        sum[row] += exact::exp(margins[k * stride + row] - top[row]);
      }
    }
    for (int row = 0; row < Rows; ++row) out[row] = top[row] + exact::log(sum[row]);
  }

  /// The factor 2 is XGBoost's, so that learning rates mean the same.
  SB_HOST_DEVICE static Gradient gradient(float log_probability, float label) {
    const float p = exact::exp(log_probability);
    return {.first = p - label, .second = exact::max(2 * p * (1 - p), float{smallest_hessian})};
  }
};

/// Calls `visitor` with the functor of an objective.
template <class Visitor>
decltype(auto) visit(Objective objective, const Visitor& visitor) {
  switch (objective) {
    case Objective::logistic:
      return visitor(Logistic{});
    case Objective::softmax:
      return visitor(Softmax{});
    default:
      break;
  }
  return visitor(SquaredError{});
}

}  // namespace shardboost
