#include "training/site.hpp"

#include <algorithm>

namespace shardboost {

std::vector<Fit> Site::prepare(Shard team, const std::vector<Task>& tasks,
                               const std::vector<Parameters>& trials, PhaseClock& clock) {
  std::vector<int> folds;
  for (const Task& task : tasks) {
    if (folds.empty() || folds.back() != task.fold) folds.push_back(task.fold);
  }
  std::erase_if(matrices_, [&](const auto& entry) {
    return std::ranges::none_of(
        folds, [&](int fold) { return &problem_.binning_of(fold) == entry.first; });
  });
  if (targets_ && !std::ranges::all_of(folds, [&](int fold) { return targets_->has(fold); })) {
    targets_.reset();
  }
  if (tasks.empty()) return {};

  for (const int fold : folds) {
    const Binning& binning = problem_.binning_of(fold);
    if (matrices_.contains(&binning)) continue;
    clock.enter("binning and upload");
    matrices_.emplace(&binning, rows_.bin(team.stream, binning));
  }
  clock.enter("set-up");
  if (!targets_) targets_.emplace(team, problem_, rows_, folds);

  std::vector<Fit> fits;
  fits.reserve(tasks.size());
  for (const Task& task : tasks) {
    const Binning* binning = &problem_.binning_of(task.fold);
    fits.push_back({.trial = task.trial,
                    .parameters = &trials[task.trial],
                    .shape = task.shape,
                    .targets = &targets_->of(task.fold),
                    .binning = binning,
                    .matrix = &matrices_.at(binning)});
  }
  std::ranges::stable_sort(
      fits, {}, [](const Fit& fit) { return std::pair(fit.binning, fit.shape.symmetric); });
  return fits;
}

}  // namespace shardboost
