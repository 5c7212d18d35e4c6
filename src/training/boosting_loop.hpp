#pragma once

#include <vector>

#include "training/booster.hpp"
#include "training/course.hpp"
#include "training/held_out_margins.hpp"

namespace shardboost {

/// Takes one shard's fits from their first round to their last. Every shard of the run does so at
/// the same time, learns the scores of all, and follows the course of every trial.
class BoostingLoop {
 public:
  /// `folds` are those of every trial, of which this shard's booster may have any or none.
  BoostingLoop(Shard world, const Problem& problem, const ShardRows& rows,
               const std::vector<int>& folds, Booster& booster, PhaseClock& clock);

  /// Runs until all courses have ended; they may have rounds already. If `tested` is given there
  /// must be one, on folds, and it gets this shard's held-out margins after the final round.
  void run(std::vector<Course>& courses, const Supervisor& supervisor,
           std::vector<TestedMargins>* tested);

 private:
  /// Until one of the `running` trials ends.
  void run_leg(const std::vector<int>& running, std::vector<Course>& courses,
               const Supervisor& supervisor, std::vector<TestedMargins>* tested);
  void record(RoundScores pools, const std::vector<int>& running, std::vector<Course>& courses,
              const Supervisor& supervisor);
  [[nodiscard]] std::vector<ScoredRows> name_parts(std::vector<ScoredRows> scored,
                                                   const std::vector<int>& running) const;
  [[nodiscard]] int rounds_between_waits() const;

  Shard world_;
  const Problem& problem_;
  const ShardRows& rows_;
  int folds_;
  int sets_;
  Booster& booster_;
  PhaseClock& clock_;
  /// Rounds that this loop has grown.
  int round_ = 0;
};

}  // namespace shardboost
