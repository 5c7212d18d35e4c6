#pragma once

#include <cstdint>
#include <vector>

#include "objective/objectives.hpp"
#include "shardboost/runtime/buffer.hpp"
#include "shardboost/runtime/communicator.hpp"
#include "tree/grower.hpp"

namespace shardboost {

/// A row's weighted gradient before it is quantised, in the word that will hold it afterwards.
SB_HOST_DEVICE inline std::uint64_t stash(Gradient gradient) {
  return pack(bits_as<std::int32_t>(gradient.first), bits_as<std::int32_t>(gradient.second));
}

/// The largest gradient and hessian of a tree, as the bits of their magnitudes, which sort as they
/// do.
struct LargestGradient : Totals<ReduceOp::max, 2, std::uint32_t> {
  SB_HOST_DEVICE void see(Gradient gradient) {
    add(0, bits_as<std::uint32_t>(exact::abs(gradient.first)));
    add(1, bits_as<std::uint32_t>(exact::abs(gradient.second)));
  }
};

/// What is known of one of a round's trees before the first round.
struct TreeSetting {
  TreeSetting(const Parameters& parameters, TreeShape shape, std::uint32_t features, Index rows,
              double scale, std::uint32_t output);

  /// The rows, over all shards, that can have a gradient.
  Index rows;
  /// These three parameters are in the units of the tree's margins.
  double min_gain;
  double alpha;
  double largest_leaf;
  /// Trees with the same output get the same random draws, whatever else is grown beside them.
  std::uint32_t output;
  TreeShape shape;
  std::uint64_t seed;
  double lambda;
  double min_child_weight;
  double learning_rate;
  double subsample;
  FeatureSample feature_sample;
};

/// Turns gradients into integers, a wave of trees at a time.
///
/// A tree's unit is the finest power of two at which the sum of all its positive gradients, of all
/// its negative ones, and of all its hessians fits 31 bits. It so follows the mean magnitude and
/// not the largest: an outlier takes the bits that it needs, and nothing is clipped. Rounding is at
/// random, in proportion, and so without bias.
class Quantiser {
 public:
  /// The shard's rows have the global numbers from `first_row` on.
  Quantiser(Shard shard, const std::vector<TreeSetting>& trees, Index wave_trees, Index rows,
            Index pitch, Index first_row);

  /// Where a wave's gradients are to be stashed: `pitch` for each tree.
  [[nodiscard]] std::uint64_t* stashed() { return gradients_.data(); }
  /// Zeroed words, in which a `LargestGradient` of each tree is to be gathered.
  [[nodiscard]] std::uint64_t* start_wave();

  WaveGradients quantise(int round, Range trees);

 private:
  Shard shard_;
  Index rows_;
  Index pitch_;
  Index first_row_;
  Buffer<TreeSetting> settings_;
  Buffer<TreeRules> rules_;
  Buffer<std::uint64_t> gradients_;
  /// The three reductions of a wave, which one call zeroes.
  Buffer<std::uint64_t> totals_;
};

}  // namespace shardboost
