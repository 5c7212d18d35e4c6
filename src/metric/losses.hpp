#pragma once

#include "metric/scored_parts.hpp"
#include "objective/objectives.hpp"

/// The loss of one held-out row, in the units of its fit.
namespace shardboost::loss {

/// One output of one row.
struct Point {
  const PartView& part;
  Index row;
  int output;

  [[nodiscard]] SB_HOST_DEVICE float label() const { return part.labels[row]; }
  [[nodiscard]] SB_HOST_DEVICE float margin(Index of_output = 0) const {
    return part.margins[of_output * part.count + row];
  }
  [[nodiscard]] SB_HOST_DEVICE float prediction() const {
    return part.predictions[output * part.count + row];
  }
  [[nodiscard]] SB_HOST_DEVICE float error() const { return prediction() - label(); }
  /// A label or a prediction as a distance from `-shift`, which is in the target's own units.
  [[nodiscard]] SB_HOST_DEVICE float from_zero(float value, double shift = 0) const {
    return narrow(value + (part.origin(row) + shift * part.inverse_unit));
  }
};

/// Stands in for a prediction that is too low for a loss to be defined.
SB_HOST_DEVICE inline float positive(float value) { return exact::max(value, 1e-18F); }

/// The target over the prediction.
struct Ratio {
  SB_HOST_DEVICE explicit Ratio(const Point& point, double shift = 0)
      : target(exact::max(point.from_zero(point.label(), shift), 0.F)),
        mean(positive(point.from_zero(point.prediction(), shift))),
        excess(mean > positive(0) ? -point.error() : target - mean),
        log(exact::log_quotient(positive(target), mean, excess)) {}

  float target;
  float mean;
  float excess;
  float log;
};

struct Squared {
  SB_HOST_DEVICE float operator()(const Point& point) const {
    return point.error() * point.error();
  }
};

struct SquaredLog {
  SB_HOST_DEVICE float operator()(const Point& point) const {
    const Ratio ratio(point, 1);
    return ratio.log * ratio.log;
  }
};

struct Absolute {
  SB_HOST_DEVICE float operator()(const Point& point) const { return exact::abs(point.error()); }
};

struct Relative {
  SB_HOST_DEVICE float operator()(const Point& point) const {
    return exact::abs(point.error()) / positive(exact::abs(point.from_zero(point.label())));
  }
};

/// Over the smaller of the slope and the unit, so that neither extreme underflows.
struct PseudoHuber {
  double slope;

  SB_HOST_DEVICE float operator()(const Point& point) const {
    const float own = positive(narrow(slope * point.part.inverse_unit));
    const float square = point.error() * point.error();
    return square / (exact::sqrt(own * own + square) + own) * exact::max(own, 1.F);
  }
};

struct Pinball {
  float level;

  SB_HOST_DEVICE float operator()(const Point& point) const {
    return point.error() * ((point.error() > 0 ? 1.F : 0.F) - level);
  }
};

struct PoissonDeviance {
  SB_HOST_DEVICE float operator()(const Point& point) const {
    const Ratio ratio(point);
    return 2 * (ratio.target * ratio.log - ratio.excess);
  }
};

struct GammaDeviance {
  SB_HOST_DEVICE float operator()(const Point& point) const {
    const Ratio ratio(point);
    return 2 * (ratio.excess / ratio.mean - ratio.log);
  }
};

struct TweedieDeviance {
  double power;

  /// In double precision, since the terms cancel where the power is near 1 or 2.
  SB_HOST_DEVICE float operator()(const Point& point) const {
    const Ratio ratio(point);
    const double rise = 2 - power;
    const double quotient = double{ratio.target} / ratio.mean;
    const double raised = quotient > 0 ? exact::exp(rise * exact::log(quotient)) : 0;
    const double shape = (quotient - raised) / (power - 1) - (raised - 1) / rise;
    return narrow(2 * shape * exact::exp(static_cast<float>(rise) * exact::log(ratio.mean)));
  }
};

struct Log {
  SB_HOST_DEVICE float operator()(const Point& point) const {
    const float margin = point.margin();
    return exact::max(margin, 0.F) - margin * point.label() +
           exact::log1p(exact::exp(-exact::abs(margin)));
  }
};

struct Error {
  float threshold_margin;

  SB_HOST_DEVICE float operator()(const Point& point) const {
    return point.margin() > threshold_margin ? 1 - point.label() : point.label();
  }
};

struct MultiLog {
  SB_HOST_DEVICE float operator()(const Point& point) const {
    const float own = point.margin(static_cast<Index>(point.label()));
    return exact::max(point.part.normalisers[point.row] - own, 0.F);
  }
};

/// Of tied classes, the first is predicted.
struct MultiError {
  int classes;

  SB_HOST_DEVICE float operator()(const Point& point) const {
    int best = 0;
    for (int k = 1; k < classes; ++k) best = point.margin(k) > point.margin(best) ? k : best;
    return static_cast<float>(best) == point.label() ? 0 : 1;
  }
};

}  // namespace shardboost::loss
