#include "objective/exact_math.hpp"

#include <gtest/gtest.h>

#include <algorithm>
#include <cmath>
#include <limits>

namespace shardboost {
namespace {

/// The largest error, in units in the last place, at even steps from `low` to `high`.
template <class Real, class Ours, class Exact>
double worst_ulps(Real low, Real high, const Ours& ours, const Exact& exact) {
  constexpr int steps = 50'000;
  long double worst = 0;
  for (int step = 0; step <= steps; ++step) {
    const Real x = low + (high - low) * (static_cast<Real>(step) / steps);
    const long double truth = exact(static_cast<long double>(x));
    if (truth == 0) {
      EXPECT_EQ(ours(x), 0);
      continue;
    }
    const long double ulp = std::ldexp(std::numeric_limits<Real>::epsilon(), std::ilogb(truth));
    worst = std::max(worst, std::abs(ours(x) - truth) / ulp);
  }
  return static_cast<double>(worst);
}

TEST(ExactMath, ExpIsWithinTwoUlps) {
  EXPECT_LT(worst_ulps(-43.F, 43.F, exact::exp<float>, expl), 2);
  EXPECT_LT(worst_ulps(-350.0, 350.0, exact::exp<double>, expl), 2);
  EXPECT_EQ(exact::exp(0.F), 1);
}

TEST(ExactMath, ExpAndItsSquareStayNormal) {
  for (const float x : {-std::numeric_limits<float>::infinity(), -100.F, 100.F, 3e38F}) {
    EXPECT_TRUE(std::isnormal(exact::exp(x) * exact::exp(x))) << x;
    EXPECT_TRUE(std::isnormal(exact::exp(x * 10.0) * exact::exp(x * 10.0))) << x;
  }
}

TEST(ExactMath, LogsAreWithinThreeUlps) {
  for (const float low : {2e-38F, 1e-16F, 0.25F, 1.F, 1000.F, 8e37F}) {
    EXPECT_LT(worst_ulps(low, 4 * low, [](float x) { return exact::log(x); }, logl), 3) << low;
    EXPECT_LT(worst_ulps<double>(low, 4 * low, [](double x) { return exact::log(x); }, logl), 4);
  }
  for (const float high : {1e-18F, 1e-4F, 1.F}) {
    EXPECT_LT(worst_ulps(0.F, high, exact::log1p, log1pl), 3) << high;
  }
}

}  // namespace
}  // namespace shardboost
