#include "training/search/search.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <chrono>
#include <cmath>
#include <limits>

#include "metric/evaluator.hpp"
#include "training/agreement.hpp"
#include "training/cross_validate.hpp"
#include "training/search/journal.hpp"
#include "training/search/sampler.hpp"
#include "training/together.hpp"

namespace shardboost {
namespace {

/// A generation's trials learn only from earlier generations, and are dropped only for those. So
/// they can run in any order, on any devices. The first generation is the start alone.
constexpr int generation_size = 8;

/// Whether a trial would still not reach the rival's loss if it gained as much again as it did in
/// the second half of its rounds, and half as much more. Gains shrink with each doubling of the
/// rounds, whatever the learning rate and the depth, once the first steep descent is over.
bool is_hopeless(const std::vector<double>& curve, double learning_rate, double sign,
                 double rival) {
  constexpr Index rounds_between_checks = 16;
  constexpr double steep_descent = 3;
  const Index rounds = std::ssize(curve);
  if (rounds % rounds_between_checks != 0) return false;
  if (static_cast<double>(rounds) * learning_rate < steep_descent) return false;
  const auto best_of_first = [&](Index count) {
    double best = std::numeric_limits<double>::infinity();
    for (Index round = 0; round < count; ++round) best = std::min(best, sign * curve[round]);
    return best;
  };
  const double now = best_of_first(rounds);
  return now - 1.5 * (best_of_first(rounds / 2) - now) > sign * rival;
}

std::vector<Parameters> parameters_of(Span<const Trial> trials) {
  std::vector<Parameters> parameters;
  parameters.reserve(trials.size());
  for (const Trial& trial : trials) parameters.push_back(trial.parameters);
  return parameters;
}

int trial_budget(const TuneOptions& options) {
  if (options.trials && *options.trials < 1) throw InputError("trials must be 1 or more");
  if (options.seconds && !(*options.seconds > 0)) {
    throw InputError("the seconds for a search must be more than 0");
  }
  return options.trials.value_or(options.seconds ? std::numeric_limits<int>::max()
                                                 : TuneOptions::default_trials);
}

class Search {
 public:
  Search(const Problem& problem, Engine& engine, const TuneOptions& options)
      : problem_(problem),
        engine_(engine),
        options_(options),
        observer_(options.cv.observer),
        budget_(trial_budget(options)),
        space_(problem.given, problem.parameters, options.space,
               std::ssize(problem.binning.schema.features)),
        metric_(metrics_of(problem.parameters).back()),
        sign_(metric_.higher_is_better ? -1 : 1) {
    if (options.journal) journal_.emplace(*options.journal, problem);
  }

  TuneResult run() {
    run_generation({{.parameters = problem_.parameters, .curve = {}}});
    while (std::ssize(finished_) < budget_ && run_generation(propose())) continue;
    if (recalled_ > 0) note(fmt::format("took {} finished trials from the journal", recalled_));
    return conclude();
  }

 private:
  using Clock = std::chrono::steady_clock;

  void note(const std::string& text) const {
    if (observer_.on_note) observer_.on_note(text);
  }

  /// A total order: by score, with those that have none last, and then by number.
  [[nodiscard]] std::pair<double, int> rank(const Trial& trial) const {
    return {std::isnan(trial.score) ? std::numeric_limits<double>::infinity() : sign_ * trial.score,
            trial.number};
  }

  [[nodiscard]] const Trial& best() const {
    return *std::ranges::min_element(finished_, {}, [&](const Trial& one) { return rank(one); });
  }

  std::vector<Trial> propose() {
    std::ranges::sort(finished_, {}, [&](const Trial& trial) { return rank(trial); });
    Sampler sampler(space_, parameters_of(finished_), problem_.parameters.seed, generation_size);

    std::vector<Trial> trials;
    const auto first = static_cast<int>(finished_.size());
    for (int number = first; number < std::min(budget_, first + generation_size); ++number) {
      const std::optional<Parameters> parameters = sampler.propose();
      if (!parameters) break;
      trials.push_back({.number = number, .parameters = *parameters, .curve = {}});
    }
    if (trials.empty()) note(fmt::format("the space has no more than these {} trials", first));
    return trials;
  }

  /// Returns whether there were any, and the search may go on.
  bool run_generation(std::vector<Trial> trials) {
    rival_ = finished_.empty() ? std::nullopt : std::optional(best().score);
    std::vector<Trial> waiting;
    for (Trial& trial : trials) {
      if (journal_ && journal_->recall(trial, rival_)) {
        ++recalled_;
        finish(std::move(trial));
      } else {
        waiting.push_back(std::move(trial));
      }
    }
    while (!waiting.empty()) {
      if (all_stop()) return false;
      const std::vector<Parameters> parameters = parameters_of(waiting);
      const Index count = engine_.trials_at_once(parameters);
      const Index expected = std::ssize(finished_) + count;
      run_side_by_side(Span(waiting.data(), count));
      if (std::ssize(finished_) < expected && all_stop()) return false;
      waiting.erase(waiting.begin(), waiting.begin() + count);
    }
    return !trials.empty();
  }

  void run_side_by_side(Span<Trial> trials) {
    std::vector<Schedule> schedules;
    std::vector<int> numbers;
    for (const Trial& trial : trials) {
      numbers.push_back(trial.number);
      schedules.push_back(Schedule::from(trial.parameters, true));
      if (!rival_) continue;
      schedules.back().hopeless =
          [&, rate = trial.parameters.learning_rate.value()](const auto& curve) {
            return is_hopeless(curve, rate, sign_, *rival_);
          };
    }
    const auto on_round = [&](int index, const Course& course) {
      if (!course.ended()) return;
      Trial& trial = trials[index];
      if (trial.number == 0) course.check_scored(metric_.name);
      trial.curve = course.curve();
      trial.rounds = course.final_round();
      trial.dropped = course.given_up();
      trial.score = trial.curve[trial.rounds - 1];
      if (!std::isfinite(trial.score)) trial.score = std::numeric_limits<double>::quiet_NaN();
      if (journal_) journal_->add(trial, rival_);
      finish(trial);
    };
    engine_.compare(
        parameters_of(trials), schedules, numbers,
        {.on_round = on_round, .should_stop = [&] { return asked_to_stop_ || late(); }});
  }

  /// The first trial always finishes.
  [[nodiscard]] bool late() const {
    const std::chrono::duration<double> spent = Clock::now() - start_;
    return !finished_.empty() && options_.seconds && spent.count() > *options_.seconds;
  }

  /// Each process has a clock and an observer of its own, and any of them ends the search.
  [[nodiscard]] bool all_stop() const {
    if (problem_.peers().any(asked_to_stop_)) return true;
    if (!problem_.peers().any(late())) return false;
    note(fmt::format("the time was up after {} trials", finished_.size()));
    return true;
  }

  void finish(Trial trial) {
    finished_.push_back(std::move(trial));
    if (observer_.on_round) {
      observer_.on_round({.stage = Progress::Stage::trials,
                          .round = static_cast<int>(finished_.size()),
                          .max_rounds = budget_,
                          .stops_early = options_.seconds.has_value(),
                          .metric = metric_.name,
                          .score = best().score});
    }
    asked_to_stop_ = asked_to_stop_ || (observer_.should_stop && observer_.should_stop());
  }

  /// Trials keep no trees, so the best one is grown again; it takes the same course.
  TuneResult conclude() {
    // Running out of time leaves gaps.
    std::ranges::sort(finished_, {}, &Trial::number);
    for (int number = 0; Trial& trial : finished_) trial.number = number++;

    TuneResult result;
    static_cast<CvResult&>(result) =
        cross_validate(problem_, engine_, best().parameters, options_.cv.refit);
    result.best_trial = best().number;
    result.parameters = best().parameters;
    result.parameters.rounds = result.best_round;
    result.parameters.early_stopping_rounds.reset();
    result.space = space_.dimensions();
    result.trials = std::move(finished_);
    return result;
  }

  const Problem& problem_;
  Engine& engine_;
  const TuneOptions& options_;
  const Observer& observer_;
  int budget_;
  Space space_;
  MetricInfo metric_;
  double sign_;
  Clock::time_point start_ = Clock::now();
  std::optional<Journal> journal_;
  std::vector<Trial> finished_;
  /// The best score of earlier generations.
  std::optional<double> rival_;
  int recalled_ = 0;
  bool asked_to_stop_ = false;
};

}  // namespace

TuneResult search(const Problem& problem, Engine& engine, const TuneOptions& options) {
  return Search(problem, engine, options).run();
}

TuneResult tune(TrainingData data, const Parameters& start, const TuneOptions& options) {
  return together(options.cv.resources, [&] {
    const Index trials = std::min(trial_budget(options), TuneOptions::default_trials);
    Problem problem = Problem::for_folds(data, start, options.cv);
    require_same_search(problem.peers(), options);
    // Stopping ends the search, and not the growing of its best trial.
    Observer observer = options.cv.observer;
    observer.should_stop = nullptr;
    Engine engine(problem, problem.choose_devices(trials * problem.folds->count()), observer);
    return search(problem, engine, options);
  });
}

}  // namespace shardboost
