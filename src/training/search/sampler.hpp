#pragma once

#include <cstdint>
#include <optional>
#include <vector>

#include "shardboost/runtime/span.hpp"
#include "training/search/space.hpp"

namespace shardboost {

/// Proposes a generation of trials from the results of earlier generations.
///
/// The first are spread over the space as a Latin hypercube. Later ones are drawn near the best
/// fifth so far, and of many draws the one is taken where those lie most densely against all the
/// others: a Parzen estimator. Trials that are proposed but not yet scored count among the others,
/// which keeps a generation apart.
class Sampler {
 public:
  /// `ranked` are the earlier trials, the best first.
  Sampler(const Space& space, const std::vector<Parameters>& ranked, std::uint64_t seed,
          int generation_size);

  /// Nothing if no untried parameters can be found.
  std::optional<Parameters> propose();

 private:
  [[nodiscard]] Point spread() const;
  [[nodiscard]] Point anywhere(std::uint64_t key) const;
  [[nodiscard]] Point near_a_good_one(std::uint64_t key) const;
  [[nodiscard]] double density(Span<const Point> points, const Point& at) const;
  [[nodiscard]] std::vector<Point> candidates(std::uint64_t key) const;

  const Space& space_;
  std::uint64_t key_;
  std::uint32_t generation_size_;
  Index scored_;
  Index good_;
  double bandwidth_;
  /// The scored trials, best first, and then the proposed ones.
  std::vector<Parameters> tried_;
  std::vector<Point> points_;
};

}  // namespace shardboost
