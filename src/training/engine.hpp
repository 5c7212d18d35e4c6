#pragma once

#include <optional>
#include <vector>

#include "training/course.hpp"
#include "training/held_out_margins.hpp"
#include "training/site.hpp"

namespace shardboost {

/// What growing one set of parameters gave.
struct Outcome {
  Course course;
  /// One for each fold, with the course's final number of rounds.
  std::vector<Model> models = {};
  /// By fold, after that round.
  std::vector<TestedMargins> tested = {};
};

/// Places a problem's fits on a set of devices and grows them, any number of times.
class Engine {
 public:
  Engine(const Problem& problem, DeviceSet devices, Observer observer);

  /// Grows a model on each fold for the stage `folds`, and else one on all rows.
  Outcome grow(Progress::Stage stage, const Parameters& parameters, const Schedule& schedule);

  /// How many of these trials, from the first, `compare` had best be given at a time.
  [[nodiscard]] Index trials_at_once(Span<const Parameters> trials);
  /// Scores trials on all folds, side by side. `numbers` name them in the log.
  void compare(const std::vector<Parameters>& trials, const std::vector<Schedule>& schedules,
               const std::vector<int>& numbers, const CourseListener& listener);

  /// Reports the time of each phase of all runs.
  void finish();

 private:
  struct Run;

  [[nodiscard]] Placement place(const Run& run);
  void execute(Run& run);
  void run_shard(Shard world, const Placement& placement, Run& run);

  const Problem& problem_;
  DeviceSet devices_;
  Observer observer_;
  Placer placer_;
  /// Of the first shard, which has the caller's thread.
  std::optional<PhaseClock> clock_;
  /// For each shard.
  std::vector<std::optional<Site>> sites_;
};

}  // namespace shardboost
