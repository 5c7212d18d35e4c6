#include "training/course.hpp"

#include <cmath>

#include "shardboost/runtime/error.hpp"

namespace shardboost {

Schedule Schedule::from(const Parameters& parameters, bool holds_rows_out) {
  if (!holds_rows_out) {
    if (parameters.early_stopping_rounds) {
      throw InputError("early_stopping_rounds needs validation rows; give some, or use cv");
    }
    return {.max_rounds = parameters.rounds.value_or(Parameters::rounds_without_validation)};
  }
  if (parameters.rounds) return {*parameters.rounds, parameters.early_stopping_rounds};
  return {Parameters::rounds_with_early_stopping,
          parameters.early_stopping_rounds.value_or(Parameters::default_patience)};
}

void Course::record(RoundScores scores) {
  if (!scores.empty()) curve_.push_back(scores.back().back().pooled);
  scores_.push_back(std::move(scores));
  if (!schedule_.patience || final_round_ == 0) final_round_ = rounds_done();
  if (curve_.empty()) return;

  const double loss = sign_ * curve_.back();
  const double best = sign_ * curve_[final_round_ - 1];
  if (loss < best || (std::isnan(best) && !std::isnan(loss))) final_round_ = rounds_done();
  if (loss < loss_to_beat_) {
    last_progress_ = rounds_done();
    loss_to_beat_ = loss - std::abs(loss) * Schedule::least_progress;
  }
  given_up_ = !ended() && schedule_.hopeless && schedule_.hopeless(curve_);
}

void Course::check_scored(const std::string& metric) const {
  if (!schedule_.patience || curve_.empty() || !std::isnan(curve_[final_round_ - 1])) return;
  throw InputError(metric +
                   " has no value on the held-out rows, so nothing can stop the run; they "
                   "may have one class only. Hold other rows out, or choose another metric");
}

bool Course::ended() const {
  return given_up_ || rounds_done() >= schedule_.max_rounds ||
         (schedule_.patience && rounds_done() - last_progress_ >= *schedule_.patience);
}

}  // namespace shardboost
