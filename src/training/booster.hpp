#pragma once

#include <memory>
#include <vector>

#include "training/gradients.hpp"
#include "tree/grower.hpp"
#include "tree/quantise.hpp"

namespace shardboost {

/// Boosts several fits side by side on one shard, in step with the boosters of the shards that have
/// the other rows. Between rounds a fit has only its margins; a wave of trees at a time has
/// gradients and row lists. Only `take_models` waits for the device.
class Booster {
 public:
  /// Fits on the same matrix must be neighbours, with those of symmetric trees last.
  Booster(Shard team, const Problem& problem, const ShardRows& rows, std::vector<Fit> fits,
          bool keep_trees, PhaseClock& clock);

  [[nodiscard]] const std::vector<Fit>& fits() const { return fits_; }
  /// A pitch of rows for each output of each fit, in device memory.
  [[nodiscard]] const float* margins() const { return margins_.data(); }

  void grow_round(int round);
  /// Goes on with the fits of these trials alone. Not for a booster that keeps trees.
  void retain(const std::vector<int>& trials);

  /// Each fit's model with its first `rounds` rounds. Only the team's first shard gets them.
  std::vector<Model> take_models(int rounds);

 private:
  struct MatrixGrower {
    const BinnedMatrix* matrix;
    std::unique_ptr<Grower> grower;
  };

  /// The fits that grow on a matrix.
  [[nodiscard]] Range fits_on(const BinnedMatrix* matrix) const;
  [[nodiscard]] TreeShape shape_of(Range fits) const;
  void describe_fits();
  void grow_in_waves(int round, Grower& grower, Range fits);

  Shard team_;
  const Problem& problem_;
  const ShardRows& rows_;
  std::vector<Fit> fits_;
  Index outputs_;
  PhaseClock& clock_;
  Buffer<float> margins_;

  std::vector<MatrixGrower> growers_;
  std::unique_ptr<Gradients> gradients_;
  std::unique_ptr<Quantiser> quantiser_;
};

}  // namespace shardboost
