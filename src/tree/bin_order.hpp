#pragma once

#include <cstdint>

#include "data/float_bits.hpp"
#include "model/branch.hpp"
#include "shardboost/schema.hpp"
#include "tree/judges.hpp"

namespace shardboost {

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
        noise_(rules.noise * (1 + 0.F * static_cast<float>(depth))),
        prior_hessian_(prior_rows * rules.row_hessian),
        min_hessian_(exact::min(min_rows * rules.row_hessian,
                                min_share * static_cast<float>(hessian_of(node)))),
        node_mean_(static_cast<float>(gradient_of(node)) / static_cast<float>(hessian_of(node))) {}

  [[nodiscard]] SB_HOST_DEVICE bool ranks(Tally cell) const {
    return categorical_ ? static_cast<float>(hessian_of(cell.sum)) > min_hessian_ : !cell.empty();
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

  /// Entry `k` of a root's order, as Growth keeps it.
  SB_HOST_DEVICE static std::uint16_t entry(const std::uint32_t* sorted_keys, std::uint32_t ranked,
                                            std::uint32_t k) {
    return static_cast<std::uint16_t>(k == 0 ? ranked : bin_of(sorted_keys[k - 1]));
  }

  /// Ranking fits the noise too: among categories that do not differ, a cut through the middle
  /// still scores in proportion to their number. This takes that back.
  [[nodiscard]] SB_HOST_DEVICE float penalty(std::uint32_t left, std::uint32_t ranked) const {
    if (!categorical_) return 0;
    const float freedom = static_cast<float>(left * (ranked - left)) / static_cast<float>(ranked);
    return 4 * noise_ * exact::max(freedom - 1, 0.F);
  }

 private:
  /// Means are drawn towards the node's as if by this many rows.
  static constexpr float prior_rows = 10;
  /// A category is ranked if it has this many rows, or this share of a small node.
  static constexpr float min_rows = 4.5F;
  static constexpr float min_share = 1.F / 64;

  bool categorical_;
  float noise_;
  float prior_hessian_;
  float min_hessian_;
  float node_mean_;
};

/// Writes the set of a split that sends left the first `left` of the `ranked` bins, which
/// `bin_at` gives in order, and all unranked ones if `rest_left`.
template <class BinAt>
SB_HOST_DEVICE void write_set(std::uint32_t* set, std::uint32_t bins, std::uint32_t ranked,
                              std::uint32_t left, bool rest_left, const BinAt& bin_at) {
  for (std::uint32_t word = 0; word < set_words_for(bins); ++word) set[word] = rest_left ? ~0U : 0;
  for (std::uint32_t k = rest_left ? left : 0; k < (rest_left ? ranked : left); ++k) {
    set_flip(set, bin_at(k));
  }
}

}  // namespace shardboost
