#pragma once

#include <memory>
#include <vector>

#include "shardboost/custom.hpp"
#include "training/fit.hpp"

namespace shardboost {

/// Finds all of a fit's unweighted gradients at once, for objectives that are not a functor of ours
/// over single rows: ranking, and the user's own.
class GradientSource {
 public:
  /// Null for any other objective.
  static std::unique_ptr<GradientSource> make(Stream& stream, const Problem& problem,
                                              const ShardRows& rows, const std::vector<Fit>& fits);

  GradientSource() = default;
  virtual ~GradientSource() = default;
  GradientSource(const GradientSource&) = delete;
  GradientSource& operator=(const GradientSource&) = delete;

  /// Both arrays have a pitch for each output, in device memory. The margins include any offsets.
  virtual void find(Index fit, const float* margins, Gradient* out) = 0;
};

}  // namespace shardboost
