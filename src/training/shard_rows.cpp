#include "training/shard_rows.hpp"

namespace shardboost {

ShardRows::ShardRows(const Problem& problem) {
  for (const Labels& table : problem.tables) add({0, table.rows()}, {0, table.rows()});
}

ShardRows::ShardRows(const Problem& problem, ShardId shard, int shards) {
  for (std::size_t table = 0; table < problem.tables.size(); ++table) {
    const Range own = problem.held.own(table);
    const Range even = even_part(own.size(), shards, static_cast<Index>(shard.index()));
    const Labels& labels = problem.tables[table];
    add({boundary_from(labels, own.begin + even.begin),
         boundary_from(labels, own.begin + even.end)},
        problem.held.binned(table));
  }
}

void ShardRows::add(Range part, Range binned) {
  parts_.push_back(part);
  binned_parts_.push_back({part.begin - binned.begin, part.end - binned.begin});
  starts_.push_back(starts_.back() + part.size());
}

BinnedMatrix ShardRows::bin(Stream& stream, const Binning& binning) const {
  RowEntries entries;
  for (std::size_t table = 0; table < parts_.size(); ++table) {
    entries.append(*binning.entries[table], binned_parts_[table]);
  }
  BinnedMatrix matrix(stream, binning.bins, count(), entries);
  for (std::size_t table = 0; table < parts_.size(); ++table) {
    std::visit(
        [&](const auto& source) { matrix.fill(starts_[table], source, binned_parts_[table]); },
        binning.tables[table]);
  }
  return matrix;
}

}  // namespace shardboost
