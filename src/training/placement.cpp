#include "training/placement.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <cmath>
#include <set>

#include "runtime/host_resources.hpp"
#include "tree/grower.hpp"

namespace shardboost {
namespace {

constexpr double mebibyte = 1 << 20;

std::set<int> folds_of(const std::vector<Task>& tasks) {
  std::set<int> folds;
  for (const Task& task : tasks) folds.insert(task.fold);
  return folds;
}

/// Such as "folds 0 to 4" or "trials 8, 10".
std::string list(std::string_view noun, const std::set<int>& numbers) {
  const int first = *numbers.begin();
  const int last = *numbers.rbegin();
  if (numbers.size() == 1) return fmt::format("{} {}", noun, first);
  if (numbers.size() > 2 && last - first + 1 == std::ssize(numbers)) {
    return fmt::format("{}s {} to {}", noun, first, last);
  }
  return fmt::format("{}s {}", noun, fmt::join(numbers, ", "));
}

std::string describe_tasks(const std::vector<Task>& tasks, const std::vector<int>& trial_numbers) {
  if (tasks.front().fold == Problem::all_rows) return "the model of all rows";
  std::string folds = list("fold", folds_of(tasks));
  if (trial_numbers.empty()) return folds;
  std::set<int> trials;
  for (const Task& task : tasks) trials.insert(trial_numbers[task.trial]);
  return fmt::format("{} fits from {} and {}", tasks.size(), list("trial", trials), folds);
}

}  // namespace

Placer::Placer(const Problem& problem, const DeviceSet& devices)
    : problem_(problem),
      devices_(devices),
      pool_(devices),
      first_shards_(problem.peers().bounds(devices.size())) {
  const int neighbours = problem.peers().size_of_node();
  if (!problem.holds_all_rows()) {
    free_host_bytes_ = static_cast<double>(free_host_memory()) / neighbours;
  }
  for (const ShardId shard : devices.shards()) {
    const Device device = devices.device(shard);
    repeats_a_device_ = repeats_a_device_ || position_of(device) != shard.index();
    free_bytes_.push_back(static_cast<double>(devices.stream(shard).free_memory()) /
                          (device.is_gpu() ? 1 : neighbours));
  }
  repeats_a_device_ = problem.peers().any(repeats_a_device_);
  const HistogramLayout layout(problem.binning.bins, problem.constraints);
  matrix_row_bytes_ =
      static_cast<double>(problem.binning.bins.planes + TileRows::row_bytes(layout.dense_tiles)) +
      problem.binning.bins.sparse_bytes_per_row();
  histogram_bytes_ = static_cast<double>(layout.cells * sizeof(GradientSum));
}

std::size_t Placer::position_of(Device device) const {
  const auto holds = [&](ShardId shard) { return devices_.device(shard) == device; };
  return std::ranges::find_if(devices_.shards(), holds)->index();
}

double Placer::histogram_bytes_needed(const std::vector<Task>& tasks) const {
  TreeShape all;
  Index slots = 0;
  for (const Task& task : tasks) {
    all = all.with(task.shape);
    slots = std::max(slots, task.shape.least_slots());
  }
  const bool gpu = std::ranges::any_of(
      devices_.shards(), [&](ShardId shard) { return devices_.device(shard).is_gpu(); });
  return histogram_bytes_ * static_cast<double>(slots * all.histograms_per_slot(gpu));
}

double Placer::bytes_needed(const std::vector<Task>& tasks, double share) const {
  constexpr double number = sizeof(float);
  double rows = 0;
  for (const Labels& table : problem_.tables) rows += static_cast<double>(table.rows());
  const double held_out =
      problem_.folds ? static_cast<double>(problem_.folds->repeats()) / problem_.folds->count()
                     : 1 - static_cast<double>(problem_.labels().rows()) / rows;
  const auto folds = static_cast<double>(folds_of(tasks).size());
  const double matrices = problem_.fold_binnings.empty() ? 1 : folds;
  const double outputs = problem_.outputs();

  // A fold has weights and labels, and lists its held-out rows with theirs. A task has margins,
  // normalisers for softmax, and its held-out margins thrice: packed, kept, and as losses.
  // Gradients that are not a function of one row are kept for all tasks.
  const bool stores_gradients =
      !problem_.labels().query_bounds().empty() || problem_.parameters.custom_objective;
  const double fold_bytes = number * (2 + 3 * held_out);
  const double task_bytes =
      number * (outputs * (1 + 3 * held_out + (stores_gradients ? 2 : 0)) + (outputs > 1 ? 1 : 0));
  const double row_bytes = matrices * matrix_row_bytes_ + folds * fold_bytes +
                           static_cast<double>(tasks.size()) * task_bytes +
                           Grower::bytes_per_wave_row;
  return rows * share * row_bytes + matrices * histogram_bytes_needed(tasks);
}

double Placer::bytes_of_fetched_rows() const {
  if (problem_.peers().alone()) return 0;
  const auto row_bytes = [](const BinMap& bins) {
    return bins.planes + bins.sparse_bytes_per_row();
  };
  double bytes = row_bytes(problem_.binning.bins);
  for (const Binning& binning : problem_.fold_binnings) bytes += row_bytes(binning.bins);
  return bytes * static_cast<double>(problem_.labels().rows() + problem_.held.own().size());
}

std::vector<Task> Placer::own_tasks(const std::vector<Task>& tasks) const {
  const int rank = problem_.peers().rank();
  std::vector<Task> own;
  for (Index k = 0; k < std::ssize(tasks); ++k) {
    const Index shard = k % all_shards();
    if (shard >= first_shards_[rank] && shard < first_shards_[rank + 1]) own.push_back(tasks[k]);
  }
  return own;
}

bool Placer::lease_devices(const std::vector<Task>& tasks, Placement& placement) {
  const double fetched = bytes_of_fetched_rows();
  if (fetched > free_host_bytes_) return false;
  for (const Task& task : tasks) {
    std::optional<DevicePool::Lease> lease = pool_.try_lease([&](Device device) {
      std::vector<Task> wanted = placement.tasks[position_of(device)];
      wanted.push_back(task);
      return bytes_needed(wanted, 1) + (device.is_gpu() ? 0 : fetched) <=
             free_bytes_[position_of(device)];
    });
    if (!lease) return false;
    placement.tasks[position_of(lease->device())].push_back(task);
    placement.leases.push_back(std::move(*lease));
  }
  return true;
}

std::optional<Placement> Placer::place_whole(const std::vector<Task>& tasks) {
  if (repeats_a_device_) return {};
  Placement placement{.tasks = std::vector<std::vector<Task>>(devices_.shards().size())};
  if (!problem_.peers().all(lease_devices(own_tasks(tasks), placement))) return {};
  return placement;
}

double Placer::share_when_divided() const {
  return static_cast<double>(problem_.held.own().size()) /
         static_cast<double>(problem_.labels().rows() * devices_.size());
}

double Placer::bytes_needed_when_divided(const std::vector<Task>& tasks, ShardId shard) const {
  const auto sharing = std::ranges::count_if(devices_.shards(), [&](ShardId other) {
    return devices_.device(other) == devices_.device(shard);
  });
  return static_cast<double>(sharing) * bytes_needed(tasks, share_when_divided());
}

bool Placer::can_divide_rows(const std::vector<Task>& tasks) const {
  return problem_.peers().all(std::ranges::all_of(devices_.shards(), [&](ShardId shard) {
    return bytes_needed_when_divided(tasks, shard) <= free_bytes_[shard.index()];
  }));
}

Placement Placer::divide_rows(const std::vector<Task>& tasks) const {
  for (const ShardId shard : devices_.shards()) {
    const double need = bytes_needed_when_divided(tasks, shard);
    if (need <= free_bytes_[shard.index()]) continue;
    const bool mostly_histograms =
        histogram_bytes_needed(tasks) > bytes_needed(tasks, share_when_divided()) / 2;
    throw DeviceError(fmt::format(
        "out of memory: this run needs {:.1f} MiB on {}, which has {:.1f} MiB free; {}",
        need / mebibyte, devices_.device(shard).name(), free_bytes_[shard.index()] / mebibyte,
        mostly_histograms ? "lower max_depth or max_bin, or set grow_policy to depthwise"
                          : "use more devices or larger ones, or fewer rows, columns or folds"));
  }
  return {.divides_rows = true, .tasks = {devices_.shards().size(), tasks}};
}

std::string Placer::describe_devices(const Placement& placement) const {
  const Peers& peers = problem_.peers();
  double bytes = placement.divides_rows ? 0 : bytes_of_fetched_rows();
  for (const std::vector<Task>& tasks : placement.tasks) {
    if (!tasks.empty())
      bytes += bytes_needed(tasks, placement.divides_rows ? share_when_divided() : 1);
  }
  const std::string own =
      fmt::format("{}, in about {:.0f} MiB", devices_.name(), std::ceil(bytes / mebibyte));
  if (peers.alone()) return "running on " + own;
  return fmt::format("running on {} ranks; rank {} has {}", peers.size(),
                     peers.launched_as(peers.rank()), own);
}

std::string Placer::describe(const Placement& placement,
                             const std::vector<int>& trial_numbers) const {
  const Peers& peers = problem_.peers();
  if (placement.divides_rows) {
    return fmt::format("{} divide the rows for {}",
                       peers.alone() ? devices_.name() : fmt::format("{} devices", all_shards()),
                       describe_tasks(placement.tasks.front(), trial_numbers));
  }
  const std::string owner =
      peers.alone() ? "" : fmt::format(" of rank {}", peers.launched_as(peers.rank()));
  std::string own;
  for (const ShardId shard : devices_.shards()) {
    const std::vector<Task>& tasks = placement.tasks[shard.index()];
    if (tasks.empty()) continue;
    own += fmt::format("; {}{} has {}", devices_.device(shard).name(), owner,
                       describe_tasks(tasks, trial_numbers));
  }
  return peers.concatenate(own).substr(2);
}

}  // namespace shardboost
