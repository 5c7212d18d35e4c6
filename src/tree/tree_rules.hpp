#pragma once

#include <cstdint>

#include "objective/exact_math.hpp"
#include "tree/feature_sample.hpp"
#include "tree/gradient_sum.hpp"
#include "tree/tree_shape.hpp"

namespace shardboost {

/// The values that the leaves below a node may have.
struct ValueRange {
  float lowest;
  float highest;

  [[nodiscard]] SB_HOST_DEVICE float clamp(float value) const {
    return exact::clamp(value, lowest, highest);
  }
};

/// What one tree's splits and leaves are judged by, in the units of its integer gradients.
struct TreeRules {
  /// A leaf this large means that training has diverged. Larger ones would overflow the margins.
  static constexpr float diverged_leaf = 1e18F;

  float lambda;
  float alpha;
  std::int32_t min_hessian;
  float min_gain;
  /// The score that one degree of freedom earns by chance.
  float noise;
  /// The hessian of an average row.
  float row_hessian;
  /// What gradients and hessians were multiplied by: powers of two.
  float gradient_scale;
  float hessian_scale;
  /// What a step, a gain and a hessian of 1 in these units are in the model. A step's value
  /// includes the learning rate.
  double step_value;
  double gain_value;
  float hessian_value;
  float largest_leaf;
  /// Seeds the tree's sample of features.
  std::uint64_t key;
  FeatureSample feature_sample;
  TreeShape shape;

  [[nodiscard]] SB_HOST_DEVICE bool may_split(GradientSum node) const {
    return hessian_of(node) / 2 >= min_hessian;
  }

  /// A symmetric tree splits light nodes too, and needs their histograms for that.
  [[nodiscard]] SB_HOST_DEVICE bool needs_search(GradientSum node) const {
    return shape.symmetric ? node != 0 : may_split(node);
  }

  /// gradient^2 / (hessian + lambda). A split's score is this plus its gain.
  [[nodiscard]] SB_HOST_DEVICE float leaf_score(GradientSum node) const {
    const auto gradient = static_cast<float>(gradient_of(node));
    return gradient * gradient / (static_cast<float>(hessian_of(node)) + lambda);
  }

  /// What a split with this score gains over a leaf, or 0 if that is not worth a split.
  [[nodiscard]] SB_HOST_DEVICE float gain(float split_score, GradientSum node) const {
    constexpr float rounding_error = 0x1p-21F;
    const float unsplit = leaf_score(node);
    const float gain = split_score - unsplit;
    return gain > unsplit * rounding_error && gain >= min_gain ? gain : 0;
  }

  /// A node that is too light for a value of its own takes its parent's.
  [[nodiscard]] SB_HOST_DEVICE float leaf_value(GradientSum node, ValueRange range,
                                                float parent_value) const {
    if (hessian_of(node) < min_hessian) return range.clamp(parent_value);
    const double gradient = gradient_of(node);
    const double shrunk = gradient - exact::clamp<double>(gradient, -alpha, alpha);
    const double value = -(shrunk / (hessian_of(node) + double{lambda})) * step_value;
    return static_cast<float>(exact::clamp<double>(value, range.lowest, range.highest));
  }

  [[nodiscard]] SB_HOST_DEVICE float real_gain(float gain) const {
    return static_cast<float>(exact::min(gain * gain_value, 1e38));
  }

  [[nodiscard]] SB_HOST_DEVICE float real_hessian(GradientSum node) const {
    return static_cast<float>(hessian_of(node)) * hessian_value;
  }
};

}  // namespace shardboost
