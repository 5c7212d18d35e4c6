#include "training/engine.hpp"

#include <algorithm>
#include <utility>

#include "metric/evaluator.hpp"
#include "training/boosting_loop.hpp"

namespace shardboost {
namespace {

std::vector<Task> tasks_of(Span<const Parameters> trials, const std::vector<int>& folds,
                           Index rows) {
  std::vector<Task> tasks;
  for (const int fold : folds) {
    for (int trial = 0; trial < trials.size(); ++trial) {
      tasks.push_back({trial, fold, TreeShape::of(trials[trial], rows)});
    }
  }
  return tasks;
}

}  // namespace

struct Engine::Run {
  Progress::Stage stage;
  std::vector<int> folds;
  std::vector<Parameters> trials;
  std::vector<Schedule> schedules;
  CourseListener listener;
  std::vector<int> trial_numbers = {};

  // Results, which each shard writes in places of its own.
  std::vector<Course> courses = {};
  std::vector<Model> models = {};
  std::vector<std::vector<TestedMargins>> tested = {};
};

Engine::Engine(const Problem& problem, DeviceSet devices, Observer observer)
    : problem_(problem),
      devices_(std::move(devices)),
      observer_(std::move(observer)),
      placer_(problem, devices_),
      sites_(devices_.shards().size()) {
  if (observer_.on_note) observer_.on_note("running on " + devices_.name());
}

Outcome Engine::grow(Progress::Stage stage, const Parameters& parameters,
                     const Schedule& schedule) {
  const bool on_folds = stage == Progress::Stage::folds;
  const std::string metric = metrics_of(problem_.parameters).back().name;
  const auto report = [&](int /*trial*/, const Course& course) {
    if (!observer_.on_round) return;
    const std::vector<double>& curve = course.curve();
    observer_.on_round({.stage = stage,
                        .round = course.rounds_done(),
                        .max_rounds = schedule.max_rounds,
                        .stops_early = schedule.patience.has_value(),
                        .metric = metric,
                        .score = curve.empty() ? std::nullopt : std::optional(curve.back())});
  };
  Run run{.stage = stage,
          .folds = on_folds ? problem_.fold_numbers() : std::vector{Problem::all_rows},
          .trials = {parameters},
          .schedules = {schedule},
          .listener = report};
  run.models.resize(run.folds.size());
  run.tested.resize(on_folds ? sites_.size() : 0);
  execute(run);

  run.courses.front().check_scored(metric);
  Outcome outcome{.course = std::move(run.courses.front()), .models = std::move(run.models)};
  for (auto& pieces : run.tested) std::ranges::move(pieces, std::back_inserter(outcome.tested));
  std::ranges::stable_sort(outcome.tested, {}, &TestedMargins::fold);
  return outcome;
}

Index Engine::trials_at_once(Span<const Parameters> trials) {
  // Trials share launches, which a CPU has no need of: one trial's folds keep its threads busy.
  if (devices_.size() == 1 && !devices_.device(ShardId(0)).is_gpu()) return 1;
  Index count = trials.size();
  for (; count > 1; --count) {
    const std::vector<Task> tasks =
        tasks_of(trials.subspan(0, count), problem_.fold_numbers(), problem_.labels().rows());
    if (placer_.must_divide_rows() ? placer_.can_divide_rows(tasks)
                                   : placer_.place_whole(tasks).has_value()) {
      break;
    }
  }
  return count;
}

void Engine::compare(const std::vector<Parameters>& trials, const std::vector<Schedule>& schedules,
                     const std::vector<int>& numbers, const CourseListener& listener) {
  Run run{Progress::Stage::trials, problem_.fold_numbers(), trials, schedules, listener, numbers};
  execute(run);
}

void Engine::finish() {
  if (!clock_) return;
  const Stream::Scope scope(devices_.stream(ShardId(0)));
  clock_->finish();
}

Placement Engine::place(const Run& run) {
  const std::vector<Task> tasks = tasks_of(run.trials, run.folds, problem_.labels().rows());
  if (run.stage != Progress::Stage::train) {
    if (std::optional<Placement> whole = placer_.place_whole(tasks)) return std::move(*whole);
  }
  return placer_.divide_rows(tasks);
}

void Engine::execute(Run& run) {
  const Placement placement = place(run);
  if (observer_.on_note && devices_.size() > 1) {
    observer_.on_note(placer_.describe(placement, run.trial_numbers));
  }
  run_on_shards(devices_, [&](Shard world) { run_shard(world, placement, run); });
}

void Engine::run_shard(Shard world, const Placement& placement, Run& run) {
  const std::size_t shard = world.id().index();
  const Shard team = placement.divides_rows ? world : world.alone();
  if (shard == 0 && !clock_) clock_.emplace(&world.stream, observer_.on_phase, observer_.on_step);
  PhaseClock silent_clock(&world.stream, nullptr, nullptr);
  PhaseClock& clock = shard == 0 ? *clock_ : silent_clock;
  std::optional<Site>& slot = sites_[shard];
  Site& site =
      slot && slot->team_size() == team.communicator.size() ? *slot : slot.emplace(problem_, team);

  const bool keep_models = !run.models.empty();
  Booster booster(team, problem_, site.rows(),
                  site.prepare(team, placement.tasks[shard], run.trials, clock), keep_models,
                  clock);
  const MetricInfo metric = metrics_of(problem_.parameters).back();
  std::vector<Course> courses;
  courses.reserve(run.schedules.size());
  for (const Schedule& schedule : run.schedules) {
    courses.emplace_back(schedule, metric.higher_is_better);
  }

  BoostingLoop(world, problem_, site.rows(), run.folds, booster, clock)
      .run(courses, shard == 0 ? run.listener : nullptr,
           run.tested.empty() ? nullptr : &run.tested[shard]);

  if (keep_models) {
    clock.enter("model");
    std::vector<Model> models = booster.take_models(courses.front().final_round());
    for (std::size_t fit = 0; fit < models.size(); ++fit) {
      run.models[std::max(booster.fits()[fit].targets->fold, 0)] = std::move(models[fit]);
    }
  }

  if (shard == 0) run.courses = std::move(courses);
}

}  // namespace shardboost
