#include "objective/objectives.hpp"

#include <gtest/gtest.h>

#include <algorithm>
#include <cmath>
#include <tuple>

#include "objective/lambda_rank.hpp"
#include "objective/respond.hpp"
#include "objective/root_search.hpp"

namespace shardboost {
namespace {

/// Compares with central differences of the loss.
class Objectives : public testing::TestWithParam<std::tuple<float, float>> {
 protected:
  static constexpr double step = 1e-3;

  template <class Loss>
  void expect_first(Gradient gradient, const Loss& loss) const {
    const double slope = (loss(margin + step) - loss(margin - step)) / (2 * step);
    EXPECT_NEAR(gradient.first, slope, 1e-5 * std::max(1.0, std::abs(slope)));
  }

  template <class Loss>
  void expect_both(Gradient gradient, const Loss& loss, double hessian_factor = 1) const {
    expect_first(gradient, loss);
    const double curvature = hessian_factor *
                             (loss(margin + step) - 2 * loss(margin) + loss(margin - step)) / step /
                             step;
    EXPECT_NEAR(gradient.second, curvature, 1e-5 * std::max(1.0, curvature));
  }

  float margin = std::get<0>(GetParam());
  float label = std::get<1>(GetParam());
};

TEST_P(Objectives, SquaredError) {
  expect_both(SquaredError::gradient(margin, label),
              [&](double at) { return (at - label) * (at - label) / 2; });
}

TEST_P(Objectives, PseudoHuberWithAParabolaAboveIt) {
  const auto loss = [&](double at) { return 4 * (std::hypot(1, (at - label) / 2) - 1); };
  const Gradient gradient = PseudoHuber{{{.huber_slope = 2}}}.gradient(margin, label);
  expect_first(gradient, loss);
  for (const double move : {-30.0, -1.0, 0.1, 5.0}) {
    EXPECT_GE(loss(margin) + move * (gradient.first + move * gradient.second / 2),
              loss(margin + move) - 1e-4);
  }
}

TEST_P(Objectives, QuantileIsARoundedPinball) {
  for (const float level : {0.2F, 0.5F, 0.9F}) {
    const Quantile quantile{{{.quantile = level, .spread = 3}}};
    expect_first(quantile.gradient(margin, label), [&](double at) {
      return 3 * (std::hypot(quantile.bend(), at - label) + (1 - 2.0 * level) * (at - label));
    });
    EXPECT_NEAR(quantile.gradient(1e4, label).first, 3 * 2 * (1 - level), 1e-5);
    EXPECT_NEAR(quantile.gradient(-1e4, label).first, 3 * 2 * -level, 1e-5);
  }
}

TEST_P(Objectives, LogisticWithHeavierPositives) {
  expect_both(Logistic{{{.positive_weight = 3}}}.gradient(margin, label), [&](double at) {
    return (label == 1 ? 3 : 1) * (std::log1p(std::exp(at)) - label * at);
  });
}

TEST_P(Objectives, PoissonWithTheHessianOneStepOn) {
  expect_both(
      Poisson{{{.max_delta_step = 0.7F}}}.gradient(margin, label),
      [&](double at) { return std::exp(at) - label * at; }, std::exp(0.7));
}

TEST_P(Objectives, Gamma) {
  expect_both(Gamma::gradient(margin, label),
              [&](double at) { return label * std::exp(-at) + at; });
}

TEST_P(Objectives, Tweedie) {
  expect_both(Tweedie{{{.tweedie_power = 1.25F}}}.gradient(margin, label), [&](double at) {
    return label * std::exp(-0.25 * at) / 0.25 + std::exp(0.75 * at) / 0.75;
  });
}

TEST_P(Objectives, RankedPairWithTwiceTheHessian) {
  expect_both(pair_gradient(margin), [](double lead) { return std::log1p(std::exp(-lead)); }, 2);
}

TEST_P(Objectives, SoftmaxWithTwiceTheHessian) {
  const float margins[] = {margin, 0.5F, -1};
  float normaliser = 0;
  Softmax::normalisers<1>(margins, 1, 3, &normaliser);
  const auto loss = [&](double at) {
    return std::log(std::exp(at) + std::exp(0.5) + std::exp(-1.0)) - label * at;
  };
  expect_both(Softmax::gradient(margin - normaliser, label), loss, 2);
}

INSTANTIATE_TEST_SUITE_P(AtMargins, Objectives,
                         testing::Combine(testing::Values(-12.F, -1.5F, 0.F, 0.25F, 6.F),
                                          testing::Values(0.F, 0.3F, 1.F)));

TEST(ExtremeMargins, KeepHessiansPositiveAndProbabilitiesFinite) {
  for (const float margin : {-1e30F, -50.F, 50.F, 1e30F}) {
    EXPECT_EQ(Logistic{}.gradient(margin, 1).second, smallest_hessian);
    EXPECT_EQ(Softmax::gradient(std::min(margin, 0.F), 1).second, smallest_hessian);
    for (const Gradient gradient :
         {Poisson{}.gradient(margin, 1e18F), Gamma::gradient(margin, 1e18F),
          Tweedie{}.gradient(margin, 1e18F)}) {
      EXPECT_TRUE(std::isfinite(gradient.first) && std::isnormal(gradient.second)) << margin;
    }
    const float sums[] = {margin, 0, 0};
    double shares[3];
    respond(Link::softmax, {3, 1, sums, 1, 0, 1, nullptr}, shares);
    EXPECT_NEAR(shares[0], margin > 0 ? 1 : 0, 1e-20);
  }
}

template <class Sums>
float root_of(const Sums& sums) {
  RootSearch search(0);
  for (int step = 0; step < RootSearch::max_steps && !search.done(); ++step) {
    search.advance(sums(search.margin()));
  }
  return search.result();
}

TEST(RootSearch, FindsFarRootsEvenWithAPoorHessian) {
  using Sums = RootSearch::Sums;
  for (const double mean : {1e-9, 0.5, 1e12}) {
    const auto poisson = [&](double at) {
      return Sums{std::exp(at) - mean, std::exp(at), std::exp(at) + mean};
    };
    EXPECT_NEAR(root_of(poisson), std::log(mean), 1e-5);
  }
  EXPECT_FLOAT_EQ(root_of([](double at) { return Sums{at + 3e9, 1, 1}; }), -3e9F);
  EXPECT_NEAR(root_of([](double at) { return Sums{at > 700 ? 1.0 : -1.0, 1, 1}; }), 700, 1e-3);
  EXPECT_EQ(root_of([](double /*at*/) { return Sums{1, 1, 1}; }), 0);
}

}  // namespace
}  // namespace shardboost
