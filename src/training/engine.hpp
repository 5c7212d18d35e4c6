#pragma once

#include <optional>
#include <vector>

#include "training/outcome.hpp"
#include "training/site.hpp"

namespace shardboost {

class Checkpointer;

/// Places a problem's fits on a set of devices and grows them, any number of times. Each process
/// of a cluster has one, makes the same calls, and gets the same results.
class Engine {
 public:
  Engine(Problem& problem, DeviceSet devices, Observer observer);

  /// Grows a model on each fold for the stage `folds`, and else one on all rows.
  Outcome grow(Progress::Stage stage, const Parameters& parameters, const Schedule& schedule);
  /// The same from any point of a course, up to which the problem's continuation has the trees.
  Outcome grow(Progress::Stage stage, const Parameters& parameters, Course course,
               Checkpointer* checkpointer);

  /// How many of these trials, from the first, `compare` had best be given at a time.
  [[nodiscard]] Index trials_at_once(Span<const Parameters> trials);
  /// Scores trials on all folds, side by side. `numbers` name them in the log.
  void compare(const std::vector<Parameters>& trials, const std::vector<Schedule>& schedules,
               const std::vector<int>& numbers, const Supervisor& supervisor);

  /// Reports the time of each phase of all runs.
  void finish();

 private:
  struct Run;

  [[nodiscard]] Placement place(const Run& run);
  void announce(const Placement& placement, const Run& run);
  void execute(Run& run);
  Site& site_of(Shard team, bool divides_rows);
  void run_shard(Shard world, const Placement& placement, Run& run);

  Problem& problem_;
  DeviceSet devices_;
  Observer observer_;
  Placer placer_;
  bool announced_ = false;
  /// Of the first shard, which has the caller's thread.
  std::optional<PhaseClock> clock_;
  /// For each shard.
  std::vector<std::optional<Site>> sites_;
};

}  // namespace shardboost
