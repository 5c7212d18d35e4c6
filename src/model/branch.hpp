#pragma once

#include <cstdint>

#include "data/binned_matrix.hpp"
#include "data/float_bits.hpp"

namespace shardboost {

inline constexpr std::uint32_t bins_in_a_set_word = 32;

/// A tree node in terms of bins, as training and prediction walk it. A leaf sends every row to
/// itself, so that a walk needs no test for its end.
struct alignas(16) Branch {
  static constexpr std::uint8_t wide_flag = 1;
  static constexpr std::uint8_t categorical_flag = 2;
  /// Only in training. `plane` is then the number of a sparse feature.
  static constexpr std::uint8_t sparse_flag = 4;

  std::uint32_t plane;
  /// The right child follows it.
  std::uint32_t left;
  /// A leaf's value, or the first word of the set of bins that a categorical split sends left.
  std::uint32_t payload;
  /// A numeric split sends the bins from `low` to `low + span` left.
  std::uint16_t span;
  std::uint8_t low;
  std::uint8_t flags;

  SB_HOST_DEVICE static Branch leaf(std::uint32_t self, float value) {
    return {0, self, bits_as<std::uint32_t>(value), 0xffff, 0, 0};
  }

  SB_HOST_DEVICE static Branch numeric(std::uint32_t plane, bool wide, std::uint32_t left,
                                       std::uint32_t last_left_bin, bool missing_left) {
    const std::uint8_t low = missing_left ? 0 : 1;
    const auto span = static_cast<std::uint16_t>(last_left_bin - low);
    return {plane, left, 0, span, low, wide ? wide_flag : std::uint8_t{0}};
  }

  SB_HOST_DEVICE static Branch categorical(std::uint32_t plane, bool wide, std::uint32_t left,
                                           std::uint32_t first_set_word) {
    const auto flags = static_cast<std::uint8_t>(categorical_flag | (wide ? wide_flag : 0));
    return {plane, left, first_set_word, 0, 0, flags};
  }

  [[nodiscard]] SB_HOST_DEVICE bool has_in_range(std::uint32_t bin) const {
    return bin - low <= span;
  }
  [[nodiscard]] SB_HOST_DEVICE float value() const { return bits_as<float>(payload); }
};

SB_HOST_DEVICE constexpr std::uint32_t set_words_for(Index bins) {
  return static_cast<std::uint32_t>(divide_up(bins, bins_in_a_set_word));
}

inline void set_flip(std::uint32_t* set, std::uint32_t bin) {
  set[bin / bins_in_a_set_word] ^= 1U << (bin % bins_in_a_set_word);
}

SB_HOST_DEVICE inline bool set_contains(const std::uint32_t* set, std::uint32_t bin) {
  return (set[bin / bins_in_a_set_word] >> (bin % bins_in_a_set_word) & 1) != 0;
}

/// Trees over a binned matrix, in device memory.
struct BinnedForest {
  BinPlanes bins;
  const Branch* branches = nullptr;
  const std::uint32_t* sets = nullptr;
  SparseBins sparse = {};

  /// `Plain` promises that the branch has no flags.
  template <bool Plain = false>
  [[nodiscard]] SB_HOST_DEVICE bool goes_left(const Branch& branch, Index row) const {
    const bool wide = !Plain && (branch.flags & Branch::wide_flag) != 0;
    const std::uint32_t bin = !Plain && (branch.flags & Branch::sparse_flag) != 0
                                  ? sparse.bin(branch.plane, row)
                                  : bins.bin(branch.plane, wide, row);
    if (!Plain && (branch.flags & Branch::categorical_flag) != 0) {
      return set_contains(sets + branch.payload, bin);
    }
    return branch.has_in_range(bin);
  }

  /// Adds the leaves of `Rows` neighbouring rows to their sums. The rows take their steps in turn,
  /// which hides the latency of each from a CPU.
  template <int Rows, bool Plain>
  SB_HOST_DEVICE void add_leaves(std::uint32_t root, int depth, Index first_row,
                                 float* sums) const {
    std::uint32_t nodes[Rows];
    for (std::uint32_t& node : nodes) node = root;
    const auto step = [&](int k) {
      const Branch branch = branches[nodes[k]];
      return branch.left + (goes_left<Plain>(branch, first_row + k) ? 0 : 1);
    };
    // Deeper trees are lopsided, and most of their rows arrive long before the last level.
    constexpr int full_levels = 10;
    for (int level = 0; level < (depth < full_levels ? depth : full_levels); ++level) {
      for (int k = 0; k < Rows; ++k) nodes[k] = step(k);
    }
    for (bool moving = depth > full_levels; moving;) {
      moving = false;
      for (int k = 0; k < Rows; ++k) {
        const std::uint32_t next = step(k);
        moving |= next != nodes[k];
        nodes[k] = next;
      }
    }
    for (int k = 0; k < Rows; ++k) sums[k] += branches[nodes[k]].value();
  }
};

}  // namespace shardboost
