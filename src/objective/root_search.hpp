#pragma once

#include <algorithm>
#include <cmath>
#include <limits>

namespace shardboost {

/// Seeks the margin at which the summed gradient of a convex loss is zero. It takes Newton's steps
/// while they serve, and otherwise strides outwards or bisects, so a poor hessian only slows it.
class RootSearch {
 public:
  static constexpr int max_steps = 60;

  /// Over all rows, at `margin()`.
  struct Sums {
    double first;
    double second;
    /// Of the first derivatives.
    double magnitude;
  };

  explicit RootSearch(float start) : start_(start), margin_(start) {}

  [[nodiscard]] float margin() const { return margin_; }
  [[nodiscard]] bool done() const { return done_; }
  /// The start, if the loss seems to have no minimum.
  [[nodiscard]] float result() const { return done_ || bracketed() ? margin_ : start_; }

  void advance(Sums sums) {
    done_ = done_ || std::abs(sums.first) <= tolerance * sums.magnitude;
    if (done_) return;
    (sums.first > 0 ? high_ : low_) = margin_;
    const double newton = std::abs(sums.first) / sums.second;
    const bool shrinking = newton < last_newton_ / 2;
    double length = shrinking ? newton : std::max(newton, 4 * last_length_);
    length = std::min(length, std::max(1.0, 4 * last_length_));
    double next = margin_ - std::copysign(length, sums.first);
    if (bracketed() && (!shrinking || next <= low_ || next >= high_)) next = (low_ + high_) / 2;

    last_newton_ = newton;
    last_length_ = std::abs(next - margin_);
    margin_ = static_cast<float>(std::clamp(next, -furthest, furthest));
    done_ = std::abs(next) < furthest && (margin_ == low_ || margin_ == high_);
  }

 private:
  static constexpr double tolerance = 1e-6;
  static constexpr double furthest = 1e18;
  static constexpr double infinity = std::numeric_limits<double>::infinity();

  [[nodiscard]] bool bracketed() const { return low_ > -infinity && high_ < infinity; }

  float start_;
  float margin_;
  double low_ = -infinity;
  double high_ = infinity;
  double last_newton_ = infinity;
  double last_length_ = 0;
  bool done_ = false;
};

}  // namespace shardboost
