#pragma once

#include <cstdint>
#include <memory>
#include <vector>

#include "objective/objectives.hpp"
#include "training/fit.hpp"
#include "training/gradients_source.hpp"

namespace shardboost {

/// The objective's side of boosting, for the fits of one shard. Tree t of a round is output
/// t % outputs of fit t / outputs, and has a pitch of margins, in device memory.
class Gradients {
 public:
  /// What kernels need to know of a tree.
  struct TreeView {
    const float* weights;
    const float* labels;
    std::uint64_t sample_key;
    /// A row is in a round's sample if its draw is no larger.
    std::uint32_t largest_draw;
    float outlying_error;
    Shape shape;
  };

  Gradients(Shard team, const Problem& problem, const ShardRows& rows,
            const std::vector<Fit>& fits);

  /// Sets the margins that the fits have before their first tree.
  void start_margins(float* margins) const;
  /// Comes before any of a round's trees changes its margins.
  void start_round(int round, const float* margins);
  /// Stashes the weighted gradients of some trees, a pitch for each, zero outside the fit's sample
  /// of rows, and gathers a `LargestGradient` for each in `largest`.
  void find(Range trees, std::uint64_t* stashed, std::uint64_t* largest) const;

 private:
  void find_normalisers();
  void find_spreads();
  void ask_source();

  Shard team_;
  Objective objective_;
  const ShardRows* rows_;
  Index outputs_;
  Index fits_;
  /// Null unless they are added to the margins.
  const float* offsets_ = nullptr;
  std::vector<float> intercepts_;
  Buffer<TreeView> views_;
  std::unique_ptr<GradientSource> source_;
  int round_ = 0;
  const float* margins_ = nullptr;

  // Each is empty unless the objective needs it.
  /// A pitch for each fit; see Softmax.
  Buffer<float> normalisers_;
  /// What each tree's `Shape::spread` follows from.
  Buffer<std::uint64_t> root_sums_;
  /// A pitch for each tree, from the source.
  Buffer<Gradient> given_;
  /// One fit's, for the source.
  Buffer<float> offset_margins_;
};

}  // namespace shardboost
