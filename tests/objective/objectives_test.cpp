#include "objective/objectives.hpp"

#include <gtest/gtest.h>

#include <algorithm>
#include <cmath>
#include <limits>

#include "metric/metrics.hpp"
#include "objective/respond.hpp"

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

/// Compares with central differences of the loss.
template <class Loss>
void expect_derivatives(Gradient gradient, double margin, const Loss& loss, double hessian_factor) {
  constexpr double step = 1e-3;
  const double above = loss(margin + step);
  const double below = loss(margin - step);
  EXPECT_NEAR(gradient.first, (above - below) / (2 * step), 1e-6);
  EXPECT_NEAR(gradient.second, hessian_factor * (above - 2 * loss(margin) + below) / (step * step),
              1e-6);
}

class Objectives : public testing::TestWithParam<std::tuple<float, float>> {
 protected:
  float margin = std::get<0>(GetParam());
  float label = std::get<1>(GetParam());
};

TEST_P(Objectives, SquaredError) {
  const auto loss = [&](double at) { return (at - label) * (at - label) / 2; };
  expect_derivatives(SquaredError::gradient(margin, label), margin, loss, 1);
  EXPECT_NEAR(RootMeanSquaredError::loss(margin, label), 2 * loss(margin), 1e-6);
}

TEST_P(Objectives, Logistic) {
  const auto loss = [&](double at) { return std::log1p(std::exp(label == 1 ? -at : at)); };
  expect_derivatives(Logistic::gradient(margin, label), margin, loss, 1);
  EXPECT_NEAR(LogLoss::loss(margin, label) / loss(margin), 1, 1e-6);
}

TEST_P(Objectives, SoftmaxWithTwiceTheHessian) {
  const float margins[] = {margin, 0.5F, -1};
  const auto loss = [&](double at) {
    return std::log(std::exp(at) + std::exp(0.5) + std::exp(-1.0)) - (label == 1 ? at : 0.5);
  };
  float normaliser = 0;
  Softmax::normalisers<1>(margins, 1, 3, &normaliser);
  expect_derivatives(Softmax::gradient(margin - normaliser, label), margin, loss, 2);
  EXPECT_NEAR(MultiLogLoss::loss(margins[label == 1 ? 0 : 1] - normaliser, 0), loss(margin), 1e-6);
}

INSTANTIATE_TEST_SUITE_P(AtMargins, Objectives,
                         testing::Combine(testing::Values(-12.F, -1.5F, 0.F, 0.25F, 6.F),
                                          testing::Values(0.F, 1.F)));

TEST(ExtremeMargins, KeepHessiansPositiveAndProbabilitiesFinite) {
  for (const float margin : {-1e30F, -50.F, 50.F, 1e30F}) {
    EXPECT_EQ(Logistic::gradient(margin, 1).second, smallest_hessian);
    EXPECT_EQ(Softmax::gradient(std::min(margin, 0.F), 1).second, smallest_hessian);
    const float sums[] = {margin, 0, 0};
    double shares[3];
    respond(Link::softmax, {3, 1, sums, 1, 0, 1, nullptr}, shares);
    EXPECT_NEAR(shares[0], margin > 0 ? 1 : 0, 1e-20);
  }
}

}  // namespace
}  // namespace shardboost
