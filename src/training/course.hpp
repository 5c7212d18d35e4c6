#pragma once

#include <functional>
#include <limits>
#include <optional>
#include <string>
#include <vector>

#include "metric/scored_rows.hpp"
#include "shardboost/parameters.hpp"

namespace shardboost {

struct Schedule {
  /// Throws InputError if early stopping is asked for and there is nothing to stop by.
  static Schedule from(const Parameters& parameters, bool holds_rows_out);

  static constexpr double least_progress = 1e-5;

  int max_rounds = 0;
  /// Stops when this many rounds have not bettered the pooled score by `least_progress` of itself.
  std::optional<int> patience = std::nullopt;
  /// Asked after each round, with the pooled scores so far, whether to give up.
  std::function<bool(const std::vector<double>& curve)> hopeless = nullptr;
};

/// A round's scores, by held-out set and then by metric.
using RoundScores = std::vector<std::vector<Score>>;

/// How one trial's boosting goes. It follows from the scores alone, so every shard that is told
/// them comes to the same end, however many rounds it has grown ahead.
class Course {
 public:
  Course(Schedule schedule, bool higher_is_better)
      : schedule_(std::move(schedule)), sign_(higher_is_better ? -1 : 1) {}

  /// The scores are empty if no rows are held out.
  void record(RoundScores scores);

  /// Ends it here, as if the schedule had no more rounds.
  void stop() { schedule_.max_rounds = rounds_done(); }

  /// Throws InputError if it was to stop by a metric that had no value in any round.
  void check_scored(const std::string& metric) const;

  [[nodiscard]] const Schedule& schedule() const { return schedule_; }
  [[nodiscard]] bool ended() const;
  [[nodiscard]] bool given_up() const { return given_up_; }
  [[nodiscard]] int rounds_done() const { return static_cast<int>(scores_.size()); }
  /// The best round if the run can stop early, else the last.
  [[nodiscard]] int final_round() const { return final_round_; }
  [[nodiscard]] const std::vector<RoundScores>& scores() const { return scores_; }
  /// Of the last metric on the last held-out set.
  [[nodiscard]] const std::vector<double>& curve() const { return curve_; }

 private:
  Schedule schedule_;
  double sign_;
  std::vector<RoundScores> scores_;
  std::vector<double> curve_;
  int final_round_ = 0;
  int last_progress_ = 0;
  double loss_to_beat_ = std::numeric_limits<double>::infinity();
  bool given_up_ = false;
};

/// Follows a run on each process, on the thread that started it. Any of these may be empty or
/// throw.
struct Supervisor {
  /// Told of each round of each trial.
  std::function<void(int trial, const Course&)> on_round = nullptr;
  /// Asked after each round of all trials. True on any process stops every course.
  std::function<bool()> should_stop = nullptr;
  /// Called when the courses go on, and have every round that has been grown.
  std::function<void()> on_pause = nullptr;
};

}  // namespace shardboost
