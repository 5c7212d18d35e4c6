#include "training/boosting_loop.hpp"

#include <algorithm>
#include <limits>
#include <numeric>
#include <optional>

#include "metric/evaluator.hpp"

namespace shardboost {

BoostingLoop::BoostingLoop(Shard world, const Problem& problem, const ShardRows& rows,
                           const std::vector<int>& folds, Booster& booster, PhaseClock& clock)
    : world_(world),
      problem_(problem),
      rows_(rows),
      folds_(static_cast<int>(folds.size())),
      sets_(problem.held_out_sets(folds.front())),
      booster_(booster),
      clock_(clock) {}

void BoostingLoop::run(std::vector<Course>& courses, const Supervisor& supervisor,
                       std::vector<TestedMargins>* tested) {
  std::vector<int> running(courses.size());
  std::iota(running.begin(), running.end(), 0);
  while (true) {
    run_leg(running, courses, supervisor, tested);
    std::erase_if(running, [&](int trial) { return courses[trial].ended(); });
    if (running.empty()) return;
    clock_.enter("set-up");
    booster_.retain(running);
  }
}

/// A lone GPU is kept busy by queueing short rounds ahead, though never for long enough to delay
/// progress reports or an interruption.
int BoostingLoop::rounds_between_waits() const {
  constexpr Index queued_cells = Index{1} << 32;
  if (!world_.stream.device().is_gpu() || world_.communicator.size() > 1) return 1;
  const Index cells = std::ssize(booster_.fits()) * problem_.outputs() * rows_.count() *
                      problem_.binning.bins.cells_per_row();
  return static_cast<int>(
      std::clamp<Index>(queued_cells / cells, 1, Evaluator::max_pending_rounds));
}

std::vector<ScoredRows> BoostingLoop::name_parts(std::vector<ScoredRows> scored,
                                                 const std::vector<int>& running) const {
  for (Index k = 0; k < std::ssize(scored); ++k) {
    const Fit& fit = booster_.fits()[k / sets_];
    const auto position = std::ranges::find(running, fit.trial) - running.begin();
    scored[k].pool = static_cast<int>(position * sets_ + k % sets_);
    scored[k].part = std::max(fit.targets->fold, 0);
  }
  return scored;
}

void BoostingLoop::record(RoundScores pools, const std::vector<int>& running,
                          std::vector<Course>& courses, const Supervisor& supervisor) {
  bool recorded = false;
  for (Index position = 0; position < std::ssize(running); ++position) {
    Course& course = courses[running[position]];
    if (course.ended()) continue;
    const auto own = std::make_move_iterator(pools.begin() + position * sets_);
    course.record({own, own + sets_});
    recorded = true;
    if (supervisor.on_round) supervisor.on_round(running[position], course);
  }
  int stop = recorded && supervisor.should_stop && supervisor.should_stop() ? 1 : 0;
  world_.communicator.all_reduce_host(Span(&stop, 1), ReduceOp::max);
  if (stop == 0) return;
  for (Course& course : courses) course.stop();
}

void BoostingLoop::run_leg(const std::vector<int>& running, std::vector<Course>& courses,
                           const Supervisor& supervisor, std::vector<TestedMargins>* tested) {
  HeldOutMargins held_out(world_.stream, booster_.fits(), problem_.outputs(), rows_,
                          booster_.margins());
  std::optional<Evaluator> evaluator;
  if (sets_ > 0) {
    evaluator.emplace(world_, problem_.parameters, problem_.outputs(),
                      static_cast<int>(running.size()) * sets_, folds_,
                      name_parts(held_out.scored_rows(), running));
  }
  int last_round = std::numeric_limits<int>::max();
  for (const int trial : running) {
    const Course& course = courses[trial];
    last_round = std::min(last_round, round_ + course.schedule().max_rounds - course.rounds_done());
  }
  // Any round may turn out to be the best, and then its margins must still be there.
  const bool watches = tested != nullptr && courses.front().schedule().patience;
  const bool may_end_anywhere = watches || (tested != nullptr && supervisor.should_stop);
  const int stride = may_end_anywhere ? 1 : rounds_between_waits();

  const auto ended = [&](int trial) { return courses[trial].ended(); };
  while (std::ranges::none_of(running, ended)) {
    const int count = std::min(stride, last_round - round_);
    for (int k = 0; k < count; ++k) {
      booster_.grow_round(round_++);
      if (!evaluator) continue;
      clock_.enter("scores");
      held_out.pack();
      evaluator->score_round();
    }
    world_.stream.synchronize();
    auto scores = evaluator ? evaluator->take_scores() : std::vector<RoundScores>(count);

    for (RoundScores& pools : scores) record(std::move(pools), running, courses, supervisor);
    const bool may_be_final = watches || ended(0);
    if (tested != nullptr && may_be_final && courses.front().final_round() == round_) {
      held_out.keep();
    }
    if (supervisor.on_pause && std::ranges::none_of(running, ended)) supervisor.on_pause();
  }
  if (tested != nullptr) *tested = held_out.kept();
}

}  // namespace shardboost
