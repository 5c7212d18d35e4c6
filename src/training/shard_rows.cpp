#include "training/shard_rows.hpp"

#include <algorithm>

namespace shardboost {

namespace {

/// The first row from this one on that cuts no query.
Index boundary_from(const Labels& table, Index row) {
  const std::vector<Index>& bounds = table.query_bounds();
  return bounds.empty() ? row : *std::ranges::lower_bound(bounds, row);
}

}  // namespace

ShardRows::ShardRows(const Problem& problem, int rank, int shards) {
  for (const Labels& table : problem.tables) {
    const Range even = even_part(table.rows(), shards, rank);
    parts_.push_back({boundary_from(table, even.begin), boundary_from(table, even.end)});
    starts_.push_back(starts_.back() + parts_.back().size());
  }
}

BinnedMatrix ShardRows::bin(Stream& stream, const Binning& binning) const {
  BinnedMatrix matrix(stream, binning.bins, count());
  for (std::size_t table = 0; table < parts_.size(); ++table) {
    std::visit([&](const auto& source) { matrix.fill(starts_[table], source, parts_[table]); },
               binning.tables[table]);
  }
  return matrix;
}

}  // namespace shardboost
