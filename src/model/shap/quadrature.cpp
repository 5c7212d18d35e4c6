#include "model/shap/quadrature.hpp"

#include <utility>

namespace shardboost::shap {
namespace {

struct ValueAndSlope {
  double value;
  double slope;
};

ValueAndSlope legendre(int degree, double x) {
  double before = 1;
  double value = x;
  for (int k = 2; k <= degree; ++k) {
    before = std::exchange(value, ((2 * k - 1) * x * value - (k - 1) * before) / k);
  }
  return {value, degree * (x * value - before) / (x * x - 1)};
}

/// The cosine of an angle from 0 to pi, closely enough to start Newton's method. The library's may
/// differ between machines.
double rough_cosine(double angle) {
  double sum = 1;
  for (int k = 20; k > 0; k -= 2) sum = 1 - sum * angle * angle / (k * (k - 1));
  return sum;
}

}  // namespace

std::vector<QuadraturePoint> gauss_legendre(int points) {
  constexpr double pi = 3.141592653589793;
  constexpr int newton_steps = 6;
  std::vector<QuadraturePoint> rule;
  for (int k = 0; k < points; ++k) {
    double root = rough_cosine(pi * (k + 0.75) / (points + 0.5));
    for (int step = 0; step < newton_steps; ++step) {
      const auto [value, slope] = legendre(points, root);
      root -= value / slope;
    }
    const double slope = legendre(points, root).slope;
    rule.push_back({.position = (1 - root) / 2, .weight = 1 / ((1 - root * root) * slope * slope)});
  }
  return rule;
}

}  // namespace shardboost::shap
