#pragma once

#include <vector>

#include "training/problem.hpp"

namespace shardboost {

/// The rows that one shard works on, end to end: its part of the table, then its part of each
/// validation table.
class ShardRows {
 public:
  /// For a shard that works alone, on all rows. Its process must hold them.
  explicit ShardRows(const Problem& problem);
  /// For one of the `shards` that divide this process's own rows.
  ShardRows(const Problem& problem, ShardId shard, int shards);

  [[nodiscard]] Index count() const { return starts_.back(); }
  /// Elements from one array over the rows to the next, so that each starts a cache line.
  [[nodiscard]] Index pitch() const { return round_up(count(), 16); }
  /// The shard's rows of one of the problem's tables, as that table numbers them.
  [[nodiscard]] Range part(std::size_t table = 0) const { return parts_[table]; }
  /// Where they start among the shard's rows.
  [[nodiscard]] Index start(std::size_t table) const { return starts_[table]; }

  [[nodiscard]] BinnedMatrix bin(Stream& stream, const Binning& binning) const;

 private:
  void add(Range part, Range binned);

  std::vector<Range> parts_;
  /// The same as `Binning::tables` count them.
  std::vector<Range> binned_parts_;
  std::vector<Index> starts_{0};
};

}  // namespace shardboost
