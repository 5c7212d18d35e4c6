#include "training/engine.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <utility>

#include "metric/evaluator.hpp"
#include "shardboost/runtime/cluster.hpp"
#include "training/boosting_loop.hpp"
#include "training/checkpointer.hpp"
#include "training/model_rounds.hpp"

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

/// Adds the booster's trees to the models of their folds, in as many steps as are wanted.
class Harvest {
 public:
  Harvest(Booster& booster, const Course& course, std::vector<Model>& models)
      : booster_(booster), course_(course), models_(models), taken_(course.rounds_done()) {}

  /// Up to the course's last round. Returns the models that this shard has the trees of.
  std::vector<Model*> take() {
    const int rounds = course_.rounds_done() - std::exchange(taken_, course_.rounds_done());
    std::vector<Model*> own;
    for (Model& grown : booster_.take_models(rounds)) {
      Model& model = models_[std::max(booster_.fits()[own.size()].targets->fold, 0)];
      add_last_rounds(model, std::move(grown), rounds);
      own.push_back(&model);
    }
    return own;
  }

 private:
  Booster& booster_;
  const Course& course_;
  std::vector<Model>& models_;
  int taken_;
};

}  // namespace

struct Engine::Run {
  Progress::Stage stage;
  std::vector<int> folds;
  std::vector<Parameters> trials;
  /// Each shard follows a copy.
  std::vector<Course> starts;
  Supervisor supervisor;
  std::vector<int> trial_numbers = {};
  Checkpointer* checkpointer = nullptr;

  // Results, which each shard of this process writes in places of its own.
  std::vector<Course> courses = {};
  std::vector<Model> models = {};
  std::vector<std::vector<TestedMargins>> tested = {};
};

Engine::Engine(Problem& problem, DeviceSet devices, Observer observer)
    : problem_(problem),
      devices_(std::move(devices)),
      observer_(std::move(observer)),
      placer_(problem, devices_),
      sites_(devices_.shards().size()) {}

Outcome Engine::grow(Progress::Stage stage, const Parameters& parameters,
                     const Schedule& schedule) {
  return grow(stage, parameters,
              {schedule, metrics_of(problem_.parameters).back().higher_is_better}, nullptr);
}

Outcome Engine::grow(Progress::Stage stage, const Parameters& parameters, Course course,
                     Checkpointer* checkpointer) {
  const bool on_folds = stage == Progress::Stage::folds;
  const std::string metric = metrics_of(problem_.parameters).back().name;
  const auto report = [&](int /*trial*/, const Course& now) {
    if (!observer_.on_round) return;
    const std::vector<double>& curve = now.curve();
    observer_.on_round({.stage = stage,
                        .round = now.rounds_done(),
                        .max_rounds = now.schedule().max_rounds,
                        .stops_early = now.schedule().patience.has_value(),
                        .metric = metric,
                        .score = curve.empty() ? std::nullopt : std::optional(curve.back())});
  };
  Run run{.stage = stage,
          .folds = on_folds ? problem_.fold_numbers() : std::vector{Problem::all_rows},
          .trials = {parameters},
          .starts = {std::move(course)},
          .supervisor = {.on_round = report},
          .checkpointer = checkpointer};
  if (stage != Progress::Stage::refit) run.supervisor.should_stop = observer_.should_stop;
  run.models.resize(run.folds.size());
  run.tested.resize(on_folds ? sites_.size() : 0);
  execute(run);

  run.courses.front().check_scored(metric);
  Outcome outcome{.course = std::move(run.courses.front()), .models = std::move(run.models)};
  for (auto& pieces : run.tested) std::ranges::move(pieces, std::back_inserter(outcome.tested));
  outcome.complete(problem_.peers());
  return outcome;
}

Index Engine::trials_at_once(Span<const Parameters> trials) {
  // Trials share launches, which a CPU has no need of: one trial's folds keep its threads busy.
  if (placer_.all_shards() == 1 && !devices_.device(ShardId(0)).is_gpu()) return 1;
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
                     const std::vector<int>& numbers, const Supervisor& supervisor) {
  Run run{Progress::Stage::trials, problem_.fold_numbers(), trials, {}, supervisor, numbers};
  for (const Schedule& schedule : schedules) {
    run.starts.emplace_back(schedule, metrics_of(problem_.parameters).back().higher_is_better);
  }
  execute(run);
}

void Engine::finish() {
  if (!clock_) return;
  const Stream::Scope scope(devices_.stream(ShardId(0)));
  clock_->finish();
}

Placement Engine::place(const Run& run) {
  const std::vector<Task> tasks = tasks_of(run.trials, run.folds, problem_.labels().rows());
  // A refit stays where its rows are binned already, unless that would leave other processes idle.
  const bool stays = run.stage == Progress::Stage::refit && problem_.peers().alone();
  if (stays || run.folds.front() != Problem::all_rows) {
    if (std::optional<Placement> whole = placer_.place_whole(tasks)) return std::move(*whole);
  }
  return placer_.divide_rows(tasks);
}

void Engine::announce(const Placement& placement, const Run& run) {
  const std::string places =
      placer_.all_shards() > 1 ? placer_.describe(placement, run.trial_numbers) : "";
  if (!observer_.on_note) return;
  if (!std::exchange(announced_, true)) observer_.on_note(placer_.describe_devices(placement));
  if (!places.empty()) observer_.on_note(places);
}

void Engine::execute(Run& run) {
  const Placement placement = place(run);
  announce(placement, run);
  if (!placement.divides_rows && !problem_.holds_all_rows()) {
    for (std::optional<Site>& site : sites_) site.reset();
    problem_.fetch_all_rows();
  }
  const auto on_shard = [&](Shard world) { run_shard(world, placement, run); };
  const Cluster* cluster = problem_.peers().cluster();
  cluster != nullptr ? run_on_shards(*cluster, devices_, on_shard)
                     : run_on_shards(devices_, on_shard);
}

Site& Engine::site_of(Shard team, bool divides_rows) {
  std::optional<Site>& slot = sites_[team.id().index()];
  const int team_size = team.communicator.size();
  if (slot && slot->team_size() == team_size) return *slot;
  return slot.emplace(
      problem_, team_size,
      divides_rows ? ShardRows(problem_, team.id(), devices_.size()) : ShardRows(problem_));
}

void Engine::run_shard(Shard world, const Placement& placement, Run& run) {
  const std::size_t shard = world.id().index();
  const Shard team = placement.divides_rows ? world : world.alone();
  if (shard == 0 && !clock_) clock_.emplace(&world.stream, observer_.on_phase, observer_.on_step);
  PhaseClock silent_clock(&world.stream, nullptr, nullptr);
  PhaseClock& clock = shard == 0 ? *clock_ : silent_clock;
  Site& site = site_of(team, placement.divides_rows);

  const bool keep_models = !run.models.empty();
  Booster booster(team, problem_, site.rows(),
                  site.prepare(team, placement.tasks[shard], run.trials, clock), keep_models,
                  clock);
  std::vector<Course> courses = run.starts;
  const Course& course = courses.front();
  Harvest harvest(booster, course, run.models);
  // The first of all shards has the trees, so saving holds the others up but needs none of them.
  Checkpointer* checkpointer = world.communicator.rank() == 0 ? run.checkpointer : nullptr;
  Supervisor supervisor = shard == 0 ? run.supervisor : Supervisor();
  supervisor.on_pause = [&] {
    if (checkpointer == nullptr || !checkpointer->is_due()) return;
    clock.enter("model");
    checkpointer->save(course, *harvest.take().front());
  };

  BoostingLoop(world, problem_, site.rows(), run.folds, booster, clock)
      .run(courses, supervisor, run.tested.empty() ? nullptr : &run.tested[shard]);

  if (keep_models) {
    clock.enter("model");
    for (Model* model : harvest.take()) {
      if (checkpointer != nullptr) checkpointer->save(course, *model);
      drop_last_rounds(*model, course.rounds_done() - course.final_round());
    }
  }
  if (shard == 0) run.courses = std::move(courses);
}

}  // namespace shardboost
