#pragma once

#include <cstdint>

#include "objective/exact_math.hpp"
#include "tree/feature_sample.hpp"
#include "tree/gradient_sum.hpp"

namespace shardboost {

/// The score of a split that is not allowed.
inline constexpr float no_score = -1;

/// What one tree's splits and leaves are judged by, in the units of its integer gradients.
struct TreeRules {
  /// A leaf this large means that training has diverged. Larger ones would overflow the margins.
  static constexpr float diverged_leaf = 1e18F;

  float lambda;
  std::int32_t min_hessian;
  float min_gain;
  /// The score that one degree of freedom earns by chance.
  float noise;
  /// The hessian of an average row.
  float row_hessian;
  /// What gradients and hessians were multiplied by: powers of two.
  float gradient_scale;
  float hessian_scale;
  float learning_rate;
  /// Seeds the tree's sample of features.
  std::uint64_t key;
  FeatureSample feature_sample;
  std::uint32_t max_depth;

  [[nodiscard]] SB_HOST_DEVICE bool may_split(GradientSum node) const {
    return hessian_of(node) / 2 >= min_hessian;
  }

  /// The sum over both children of gradient^2 / (hessian + lambda).
  [[nodiscard]] SB_HOST_DEVICE float score(std::int32_t left_gradient, std::int32_t left_hessian,
                                           GradientSum node) const {
    const std::int32_t right_hessian = hessian_of(node) - left_hessian;
    const auto left = static_cast<float>(left_gradient);
    const auto right = static_cast<float>(gradient_of(node) - left_gradient);
    const float left_weight = static_cast<float>(left_hessian) + lambda;
    const float right_weight = static_cast<float>(right_hessian) + lambda;
    const float score =
        (left * left * right_weight + right * right * left_weight) / (left_weight * right_weight);
    return exact::min(left_hessian, right_hessian) >= min_hessian ? score : no_score;
  }

  /// What a split with this score gains over a leaf, or 0 if that is not worth a split.
  [[nodiscard]] SB_HOST_DEVICE float gain(float split_score, GradientSum node) const {
    constexpr float rounding_error = 0x1p-21F;
    const auto gradient = static_cast<float>(gradient_of(node));
    const float leaf_score = gradient * gradient / (static_cast<float>(hessian_of(node)) + lambda);
    const float gain = split_score - leaf_score;
    return gain > leaf_score * rounding_error && gain >= min_gain ? gain : 0;
  }

  [[nodiscard]] SB_HOST_DEVICE float leaf_value(GradientSum node) const {
    if (hessian_of(node) < min_hessian) return 0;
    const double step = -(gradient_of(node) / (hessian_of(node) + double{lambda}));
    const double value = step * hessian_scale / gradient_scale * learning_rate;
    return static_cast<float>(exact::clamp<double>(value, -diverged_leaf, diverged_leaf));
  }

  [[nodiscard]] SB_HOST_DEVICE float real_gain(float gain) const {
    const double real = double{gain} * hessian_scale / gradient_scale / gradient_scale;
    return static_cast<float>(exact::min(real, 1e38));
  }

  [[nodiscard]] SB_HOST_DEVICE float real_hessian(GradientSum node) const {
    return static_cast<float>(hessian_of(node)) / hessian_scale;
  }
};

}  // namespace shardboost
