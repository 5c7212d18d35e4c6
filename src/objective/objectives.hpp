#pragma once

#include <cstdint>

#include "objective/exact_math.hpp"
#include "shardboost/custom.hpp"

/// An objective is a functor that is made from a `Shape` and gives each row's `gradient`. Margins
/// and labels are in the units of their fit.
namespace shardboost {

/// Keeps a Newton step finite where a probability has reached 0 or 1.
inline constexpr float smallest_hessian = 1e-16F;

/// To single precision, and small enough to square.
SB_HOST_DEVICE inline float narrow(double value) {
  return static_cast<float>(exact::clamp(value, -1e18, 1e18));
}

SB_HOST_DEVICE inline float hypotenuse(float a, float b) { return exact::sqrt(a * a + b * b); }

/// What one tree's objective takes from the parameters and from the round.
struct Shape {
  float positive_weight = 1;
  float quantile = 0.5F;
  /// 0 if it is to follow the spread.
  float huber_slope = 0;
  float tweedie_power = 1.5F;
  float max_delta_step = 0;
  /// The typical size of the errors: the square of the mean of their roots, which outliers sway
  /// little. Only for objectives that are `robust`.
  float spread = 1;
};

/// What most objectives are like.
struct PlainObjective {
  static constexpr bool output_per_class = false;
  /// Whether offsets are added to its margins. Those of quantities are taken from their labels.
  static constexpr bool adds_offsets = false;
  static constexpr bool robust = false;

  Shape shape;
};

struct SquaredError : PlainObjective {
  SB_HOST_DEVICE static Gradient gradient(float margin, float label) {
    return {.first = margin - label, .second = 1};
  }
};

/// The hessian is that of a parabola above the loss: the true one vanishes for large errors, and
/// Newton's steps would then run away. Where most errors are large, both derivatives are scaled
/// up, so that hessians stay near 1 and penalties keep their meaning.
struct PseudoHuber : PlainObjective {
  static constexpr bool robust = true;
  /// The standard deviation of normal errors, over their spread.
  static constexpr float usual_slope = 1.48F;

  [[nodiscard]] SB_HOST_DEVICE Gradient gradient(float margin, float label) const {
    const float slope = shape.huber_slope > 0 ? shape.huber_slope : usual_slope * shape.spread;
    const float error = margin - label;
    const float curvature = exact::max(slope, shape.spread) / hypotenuse(slope, error);
    return {.first = error * curvature, .second = curvature};
  }
};

/// Twice the pinball loss, times the spread, with its corner rounded; absolute error is its median.
/// The loss has next to no curvature, so the hessian is a stand-in that makes a leaf's step about
/// as large as its rows' errors. Both are sharper in the tails, where rounding would shift the
/// quantile most.
struct Quantile : PlainObjective {
  static constexpr bool robust = true;

  [[nodiscard]] SB_HOST_DEVICE float tail() const {
    return exact::max(exact::min(shape.quantile, 1 - shape.quantile), 0.01F);
  }
  /// How far the corner is rounded.
  [[nodiscard]] SB_HOST_DEVICE float bend() const { return 0.6F * tail() * shape.spread; }

  [[nodiscard]] SB_HOST_DEVICE Gradient gradient(float margin, float label) const {
    const float error = margin - label;
    const float least_step = exact::sqrt(2 * tail()) * shape.spread;
    return {.first = shape.spread * (error / hypotenuse(bend(), error) + (1 - 2 * shape.quantile)),
            .second = shape.spread / hypotenuse(least_step, error)};
  }
};

struct Logistic : PlainObjective {
  static constexpr bool adds_offsets = true;

  template <class Real>
  SB_HOST_DEVICE static Real probability(Real margin) {
    return 1 / (1 + exact::exp(-margin));
  }
  [[nodiscard]] SB_HOST_DEVICE Gradient gradient(float margin, float label) const {
    const float p = probability(margin);
    const float weight = label == 1 ? shape.positive_weight : 1;
    return {.first = (p - label) * weight,
            .second = exact::max(p * (1 - p), float{smallest_hessian}) * weight};
  }
};

struct Poisson : PlainObjective {
  static constexpr bool adds_offsets = true;

  /// As in XGBoost, the hessian is the largest within one step.
  [[nodiscard]] SB_HOST_DEVICE Gradient gradient(float margin, float label) const {
    return {.first = exact::exp(margin) - label,
            .second = exact::exp(margin + shape.max_delta_step)};
  }
};

struct Gamma : PlainObjective {
  static constexpr bool adds_offsets = true;

  SB_HOST_DEVICE static Gradient gradient(float margin, float label) {
    const float ratio = exact::clamp(label * exact::exp(-margin), float{smallest_hessian}, 1e18F);
    return {.first = 1 - ratio, .second = ratio};
  }
};

struct Tweedie : PlainObjective {
  static constexpr bool adds_offsets = true;

  [[nodiscard]] SB_HOST_DEVICE Gradient gradient(float margin, float label) const {
    const float power = shape.tweedie_power;
    const float up = exact::clamp(label * exact::exp((1 - power) * margin), 0.F, 1e18F);
    const float down = exact::exp((2 - power) * margin);
    return {.first = down - up, .second = (2 - power) * down + (power - 1) * up};
  }
};

/// Each class sees its margin less the row's `normaliser`, and a label of 1 if the row is its own.
struct Softmax : PlainObjective {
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

/// Calls `visitor` with the functor of an objective that takes each row by itself.
template <class Visitor>
decltype(auto) visit(Objective objective, const Visitor& visitor) {
  switch (objective) {
    case Objective::logistic:
    case Objective::logistic_fraction:
      return visitor(Logistic{});
    case Objective::softmax:
      return visitor(Softmax{});
    case Objective::absolute_error:
    case Objective::quantile:
      return visitor(Quantile{});
    case Objective::pseudo_huber:
      return visitor(PseudoHuber{});
    case Objective::poisson:
      return visitor(Poisson{});
    case Objective::gamma:
      return visitor(Gamma{});
    case Objective::tweedie:
      return visitor(Tweedie{});
    default:
      return visitor(SquaredError{});
  }
}

/// Whether a run's gradients need `Shape::spread`.
inline bool is_robust(const Parameters& parameters) {
  return !parameters.custom_objective &&
         visit(parameters.objective.value_or(Objective::squared_error),
               [](auto objective) { return objective.robust; });
}

}  // namespace shardboost
