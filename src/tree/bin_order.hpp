#pragma once

#include <cmath>
#include <cstdint>

#include "data/float_bits.hpp"
#include "shardboost/schema.hpp"
#include "tree/judges.hpp"

namespace shardboost {

/// Ranking categories fits the noise too: if they do not differ, a cut that sends `left` of them
/// one way still gains about 1.27 sqrt(left * right) degrees of freedom. At a root, where a
/// column's own effect shows, this takes back most of that. Further down, where each node has fresh
/// noise to fit, it asks for ever more. Any cut of up to four categories is free.
SB_HOST_DEVICE inline float category_penalty(const TreeRules& rules, int depth, std::uint32_t left,
                                             std::uint32_t ranked) {
  const float spread = std::sqrt(static_cast<float>(left * (ranked - left)));
  return rules.noise * (0.9F + 1.3F * static_cast<float>(depth)) * exact::max(spread - 2, 0.F);
}

/// The order in which a node's search goes through the bins of a listed feature. Numbers keep
/// their own. Categories are ranked by their mean gradient; those too rare to have a telling one
/// are not ranked, and go with the missing values.
class BinOrder {
 public:
  /// A key's lowest bits are its bin.
  static constexpr int bin_bits = 12;
  static_assert(max_feature_bins <= 1 << bin_bits);

  SB_HOST_DEVICE BinOrder(bool categorical, const TreeRules& rules, GradientSum node, int depth)
      : categorical_(categorical),
        rules_(rules),
        depth_(depth),
        prior_hessian_(prior_rows * rules.row_hessian),
        min_hessian_(exact::min(min_rows * rules.row_hessian,
                                min_share * static_cast<float>(hessian_of(node)))),
        node_mean_(static_cast<float>(gradient_of(node)) / static_cast<float>(hessian_of(node))) {}

  [[nodiscard]] SB_HOST_DEVICE bool ranks(Tally cell) const {
    if (categorical_) return static_cast<float>(hessian_of(cell.sum)) > min_hessian_;
    return rules_.shape.symmetric || !cell.empty();
  }

  [[nodiscard]] SB_HOST_DEVICE std::uint32_t key(GradientSum cell, std::uint32_t bin) const {
    if (!categorical_) return bin;
    const auto hessian = static_cast<float>(hessian_of(cell));
    const float excess = static_cast<float>(gradient_of(cell)) - node_mean_ * hessian;
    return sort_key<std::uint32_t>(excess / (hessian + prior_hessian_)) >> bin_bits << bin_bits |
           bin;
  }

  SB_HOST_DEVICE static std::uint32_t bin_of(std::uint32_t key) {
    return key & ((1U << bin_bits) - 1);
  }

  [[nodiscard]] SB_HOST_DEVICE float penalty(std::uint32_t left, std::uint32_t ranked) const {
    return categorical_ ? category_penalty(rules_, depth_, left, ranked) : 0;
  }

 private:
  /// Means are drawn towards the node's as if by this many rows.
  static constexpr float prior_rows = 10;
  /// A category is ranked if it has this many rows, or this share of a small node.
  static constexpr float min_rows = 4.5F;
  static constexpr float min_share = 1.F / 64;

  bool categorical_;
  const TreeRules& rules_;
  int depth_;
  float prior_hessian_;
  float min_hessian_;
  float node_mean_;
};

}  // namespace shardboost
