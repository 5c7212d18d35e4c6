#pragma once

#include <cstdint>
#include <vector>

#include "training/fit.hpp"

namespace shardboost {

/// The objective's side of boosting, for the fits of one shard. Tree t of a round is output
/// t % outputs of fit t / outputs, and has a pitch of margins, in device memory.
class Gradients {
 public:
  /// What kernels need to know of a fit.
  struct FitView {
    const float* weights;
    const float* labels;
    std::uint64_t sample_key;
    /// A row is in a round's sample if its draw is no larger.
    std::uint32_t largest_draw;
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
  Stream* stream_;
  const Problem* problem_;
  const ShardRows* rows_;
  Index outputs_;
  std::vector<float> intercepts_;
  Buffer<FitView> views_;
  /// A pitch for each fit; see Softmax.
  Buffer<float> normalisers_;
  int round_ = 0;
  const float* margins_ = nullptr;
};

}  // namespace shardboost
