#pragma once

#include <optional>
#include <string>
#include <vector>

#include "shardboost/runtime/device_pool.hpp"
#include "training/problem.hpp"
#include "tree/tree_shape.hpp"

namespace shardboost {

/// One model to grow.
struct Task {
  int trial;
  /// Or `Problem::all_rows`.
  int fold;
  TreeShape shape;
};

/// Where tasks run. It changes no result.
struct Placement {
  /// If so, every shard has every task and some of the rows; else some tasks and all rows.
  bool divides_rows = false;
  /// For each shard, by fold.
  std::vector<std::vector<Task>> tasks;
  std::vector<DevicePool::Lease> leases = {};
};

/// Places the tasks of one problem on a set of devices, within the memory that they had at first.
class Placer {
 public:
  Placer(const Problem& problem, const DeviceSet& devices);

  /// Each task leases the least-used device that has room for it and the table. Nothing if one
  /// finds none, or if the set repeats a device, which asks for shards.
  [[nodiscard]] std::optional<Placement> place_whole(const std::vector<Task>& tasks);
  /// Whether `divide_rows` would succeed.
  [[nodiscard]] bool can_divide_rows(const std::vector<Task>& tasks) const;
  /// Throws DeviceError, with the need and the supply, if a device lacks the room.
  [[nodiscard]] Placement divide_rows(const std::vector<Task>& tasks) const;
  [[nodiscard]] bool must_divide_rows() const { return repeats_a_device_; }

  /// Such as "cuda:1 has folds 0, 2; cuda:4 has fold 1". Trials are named if they have numbers.
  [[nodiscard]] std::string describe(const Placement& placement,
                                     const std::vector<int>& trial_numbers) const;

 private:
  /// What a shard with a share of the rows needs at the least.
  [[nodiscard]] double bytes_needed(const std::vector<Task>& tasks, double share) const;
  [[nodiscard]] double histogram_bytes_needed(const std::vector<Task>& tasks) const;
  [[nodiscard]] double bytes_needed_when_divided(const std::vector<Task>& tasks,
                                                 ShardId shard) const;
  [[nodiscard]] std::size_t position_of(Device device) const;

  const Problem& problem_;
  DeviceSet devices_;
  DevicePool pool_;
  bool repeats_a_device_ = false;
  /// Of each shard's device.
  std::vector<double> free_bytes_;
  double matrix_row_bytes_;
  double histogram_bytes_;
};

}  // namespace shardboost
