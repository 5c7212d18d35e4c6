#pragma once

#include <map>
#include <optional>
#include <utility>
#include <vector>

#include "runtime/phase_clock.hpp"
#include "training/fit.hpp"
#include "training/placement.hpp"

namespace shardboost {

/// What one shard keeps on its device from one run to the next, so that rows are binned once.
class Site {
 public:
  Site(const Problem& problem, int team_size, ShardRows rows)
      : problem_(problem), team_size_(team_size), rows_(std::move(rows)) {}

  [[nodiscard]] int team_size() const { return team_size_; }
  [[nodiscard]] const ShardRows& rows() const { return rows_; }

  /// Makes what the tasks need, and frees what they do not. `trials` has their parameters.
  std::vector<Fit> prepare(Shard team, const std::vector<Task>& tasks,
                           const std::vector<Parameters>& trials, PhaseClock& clock);

 private:
  const Problem& problem_;
  int team_size_;
  ShardRows rows_;
  std::map<const Binning*, BinnedMatrix> matrices_;
  std::optional<Targets> targets_;
};

}  // namespace shardboost
