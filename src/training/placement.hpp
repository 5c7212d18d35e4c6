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
  /// For each shard of this process, by fold.
  std::vector<std::vector<Task>> tasks;
  std::vector<DevicePool::Lease> leases = {};
};

/// Places the tasks of one problem on a set of devices, within the memory that they had at first.
/// Each process of a cluster has one for its own devices, and all must make the same calls.
class Placer {
 public:
  Placer(const Problem& problem, const DeviceSet& devices);

  /// Tasks are dealt to processes in proportion to their shards, and there each leases the
  /// least-used device that has room for it and the table. Nothing if one finds none, or if the set
  /// repeats a device, which asks for shards.
  [[nodiscard]] std::optional<Placement> place_whole(const std::vector<Task>& tasks);
  /// Whether `divide_rows` would succeed.
  [[nodiscard]] bool can_divide_rows(const std::vector<Task>& tasks) const;
  /// Throws DeviceError, with the need and the supply, if a device lacks the room.
  [[nodiscard]] Placement divide_rows(const std::vector<Task>& tasks) const;
  [[nodiscard]] bool must_divide_rows() const { return repeats_a_device_; }

  /// Of all processes.
  [[nodiscard]] Index all_shards() const { return first_shards_.back(); }

  /// Such as "running on cuda:1, in about 120 MiB". It needs no other process.
  [[nodiscard]] std::string describe_devices(const Placement& placement) const;
  /// Such as "cuda:1 has folds 0, 2; cuda:4 has fold 1". Trials are named if they have numbers.
  [[nodiscard]] std::string describe(const Placement& placement,
                                     const std::vector<int>& trial_numbers) const;

 private:
  [[nodiscard]] std::vector<Task> own_tasks(const std::vector<Task>& tasks) const;
  [[nodiscard]] bool lease_devices(const std::vector<Task>& tasks, Placement& placement);
  /// The host memory that it takes to hold other processes' rows.
  [[nodiscard]] double bytes_of_fetched_rows() const;
  /// Of the table's rows, for each shard of this process when all divide them.
  [[nodiscard]] double share_when_divided() const;
  /// What a shard with a share of the rows needs at the least.
  [[nodiscard]] double bytes_needed(const std::vector<Task>& tasks, double share) const;
  [[nodiscard]] double histogram_bytes_needed(const std::vector<Task>& tasks) const;
  [[nodiscard]] double bytes_needed_when_divided(const std::vector<Task>& tasks,
                                                 ShardId shard) const;
  [[nodiscard]] std::size_t position_of(Device device) const;

  const Problem& problem_;
  DeviceSet devices_;
  DevicePool pool_;
  /// The first shard of each process, and last their number.
  std::vector<Index> first_shards_;
  /// On any process.
  bool repeats_a_device_ = false;
  /// This process's share, if it may have to fetch rows.
  double free_host_bytes_ = 0;
  /// Of each shard's device.
  std::vector<double> free_bytes_;
  double matrix_row_bytes_;
  double histogram_bytes_;
};

}  // namespace shardboost
