#pragma once

#include <cstdint>

#include "tree/tree_rules.hpp"

/// A judge scores the ways to divide one node. The searches are written over any judge, so that the
/// plain one costs nothing for what it does not look at.
namespace shardboost {

/// The score of a split that is not allowed.
inline constexpr float no_score = -1;

/// Some of a node's rows. `rows` is 0 unless they are counted.
struct Tally {
  GradientSum sum = 0;
  std::int32_t rows = 0;

  [[nodiscard]] SB_HOST_DEVICE bool empty() const { return sum == 0 && rows == 0; }
  SB_HOST_DEVICE Tally operator+(Tally other) const { return {sum + other.sum, rows + other.rows}; }
  SB_HOST_DEVICE Tally operator-(Tally other) const { return {sum - other.sum, rows - other.rows}; }
};

/// The same in plain numbers, so that a loop over features vectorises.
struct Side {
  std::int32_t gradient = 0;
  std::int32_t hessian = 0;
  std::int32_t rows = 0;

  SB_HOST_DEVICE static Side of(Tally tally) {
    return {gradient_of(tally.sum), hessian_of(tally.sum), tally.rows};
  }
  SB_HOST_DEVICE Side operator+(Side other) const {
    return {gradient + other.gradient, hessian + other.hessian, rows + other.rows};
  }
};

class PlainJudge {
 public:
  SB_HOST_DEVICE PlainJudge(const TreeRules& rules, GradientSum node)
      : lambda_(rules.lambda), min_hessian_(rules.min_hessian), node_(node) {}

  [[nodiscard]] SB_HOST_DEVICE Tally whole() const { return {node_}; }
  SB_HOST_DEVICE static std::int32_t rows_in(const GradientSum* /*counts*/, Index /*cell*/) {
    return 0;
  }

  /// The sum over both children of gradient^2 / (hessian + lambda).
  [[nodiscard]] SB_HOST_DEVICE float score(Side side, float /*direction*/) const {
    const std::int32_t right_hessian = hessian_of(node_) - side.hessian;
    const auto left = static_cast<float>(side.gradient);
    const auto right = static_cast<float>(gradient_of(node_) - side.gradient);
    const float left_weight = static_cast<float>(side.hessian) + lambda_;
    const float right_weight = static_cast<float>(right_hessian) + lambda_;
    const float score =
        (left * left * right_weight + right * right * left_weight) / (left_weight * right_weight);
    return exact::min(side.hessian, right_hessian) >= min_hessian_ ? score : no_score;
  }

 private:
  float lambda_;
  std::int32_t min_hessian_;
  GradientSum node_;
};

/// For steps that are shrunk by alpha or held in a range, and for children that must be in order or
/// have enough rows.
template <bool CountsRows>
class ConstrainedJudge {
 public:
  SB_HOST_DEVICE ConstrainedJudge(const TreeRules& rules, Tally node, ValueRange range)
      : lambda_(rules.lambda),
        alpha_(rules.alpha),
        min_hessian_(rules.min_hessian),
        min_rows_(rules.shape.min_rows),
        node_{node.sum, CountsRows ? node.rows : 0},
        steps_{as_step(rules, range.lowest), as_step(rules, range.highest)},
        offset_(rules.leaf_score(node.sum) -
                leaf(gradient_of(node.sum), hessian_of(node.sum)).score) {}

  [[nodiscard]] SB_HOST_DEVICE Tally whole() const { return node_; }
  /// From a histogram of row counts.
  SB_HOST_DEVICE static std::int32_t rows_in(const GradientSum* counts, Index cell) {
    return CountsRows ? hessian_of(counts[cell]) : 0;
  }

  /// `direction` is 1 if the right child may not be the lower, -1 if it may not be the higher.
  [[nodiscard]] SB_HOST_DEVICE float score(Side side, float direction) const {
    const std::int32_t right_hessian = hessian_of(node_.sum) - side.hessian;
    const Leaf left = leaf(side.gradient, side.hessian);
    const Leaf right = leaf(gradient_of(node_.sum) - side.gradient, right_hessian);
    const float rise = right.step - left.step;
    float score = left.score + right.score + offset_;
    score = rise != 0 ? score : no_score;
    score = rise * direction >= 0 ? score : no_score;
    if (CountsRows) {
      score = exact::min(side.rows, node_.rows - side.rows) >= min_rows_ ? score : no_score;
    }
    return exact::min(side.hessian, right_hessian) >= min_hessian_ ? score : no_score;
  }

 private:
  struct Leaf {
    float step;
    /// Twice the fall in loss, which for a free step is the plain score.
    float score;
  };

  SB_HOST_DEVICE static float as_step(const TreeRules& rules, float value) {
    constexpr double beyond_any_step = 0x1p32;
    return static_cast<float>(
        exact::clamp(value / rules.step_value, -beyond_any_step, beyond_any_step));
  }

  [[nodiscard]] SB_HOST_DEVICE Leaf leaf(std::int32_t gradient_sum, std::int32_t hessian) const {
    const auto gradient = static_cast<float>(gradient_sum);
    const float weight = static_cast<float>(hessian) + lambda_;
    const float step = steps_.clamp((exact::clamp(gradient, -alpha_, alpha_) - gradient) / weight);
    return {step, -(2 * (gradient * step + alpha_ * exact::abs(step)) + weight * step * step)};
  }

  float lambda_;
  float alpha_;
  std::int32_t min_hessian_;
  std::int32_t min_rows_;
  Tally node_;
  ValueRange steps_;
  /// Makes scores exceed `TreeRules::leaf_score` by the gain, as plain ones do.
  float offset_;
};

/// Calls `body` with the cheapest judge that knows the tree's rules. A kernel that is launched only
/// for plain trees can leave the others out.
template <bool MayBeConstrained = true, class Body>
SB_HOST_DEVICE void with_judge(const TreeRules& rules, Tally node, ValueRange range,
                               const Body& body) {
  if constexpr (MayBeConstrained) {
    if (rules.shape.min_rows > 0) return body(ConstrainedJudge<true>(rules, node, range));
    if (rules.shape.constrained) return body(ConstrainedJudge<false>(rules, node, range));
  }
  body(PlainJudge(rules, node.sum));
}

}  // namespace shardboost
