#pragma once

#include <vector>

namespace shardboost::shap {

struct QuadraturePoint {
  double position;
  double weight;
};

/// The Gauss-Legendre rule on (0, 1), which is exact for polynomials of degree below `2 * points`.
/// Ascending, and the same bits on every machine.
std::vector<QuadraturePoint> gauss_legendre(int points);

}  // namespace shardboost::shap
