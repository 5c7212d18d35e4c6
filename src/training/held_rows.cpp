#include "training/held_rows.hpp"

#include <algorithm>
#include <optional>

#include "shardboost/runtime/device_set.hpp"

namespace shardboost {
namespace {

Range with_whole_queries(const Labels& labels) {
  const Range given = labels.part().own();
  return {boundary_from(labels, given.begin), boundary_from(labels, given.end)};
}

/// The first row that starts a process's rows in the middle of a query.
std::optional<Index> first_cut(const Labels& labels) {
  for (int rank = 1; rank < labels.part().peers().size(); ++rank) {
    const Index row = labels.part().of(rank).begin;
    if (boundary_from(labels, row) != row) return row;
  }
  return {};
}

/// Copies the rows that two arrays have in common.
void copy_overlap(const std::uint8_t* from, Range its_rows, std::uint8_t* to, Range to_rows) {
  const Index begin = std::max(its_rows.begin, to_rows.begin);
  const Index end = std::min(its_rows.end, to_rows.end);
  if (begin >= end) return;
  std::copy_n(from + (begin - its_rows.begin), end - begin, to + (begin - to_rows.begin));
}

}  // namespace

Index boundary_from(const Labels& labels, Index row) {
  const std::vector<Index>& bounds = labels.query_bounds();
  return bounds.empty() ? row : *std::ranges::lower_bound(bounds, row);
}

void HeldRows::add_table(const Labels& labels, Binning& binning, bool queries_may_span,
                         int threads) {
  if (const std::optional<Index> row = first_cut(labels); row && !queries_may_span) {
    throw CellError(tables_.empty() ? CellError::Source::data : CellError::Source::validation, *row,
                    "",
                    "it is a rank's first row, but its query began on an earlier rank; give all "
                    "rows of a query to one rank, and each query an id of its own");
  }
  complete_queries(labels, binning, tables_.size(), threads);
  tables_.push_back({with_whole_queries(labels), with_whole_queries(labels)});
}

void HeldRows::align(const Labels& labels, Binning& binning, int threads) {
  complete_queries(labels, binning, 0, threads);
}

void HeldRows::complete_queries(const Labels& labels, Binning& binning, std::size_t table,
                                int threads) {
  if (!first_cut(labels)) return;
  const Range given = labels.part().own();
  const Range wanted = with_whole_queries(labels);
  carry_out(
      {.had = given, .offered = {given.begin, std::min(wanted.begin, given.end)}, .wanted = wanted},
      labels.part().peers(), binning, table, threads);
}

void HeldRows::fetch_all(const Labels& labels, const std::vector<Binning*>& binnings, int threads) {
  const Move move{.had = binned(), .offered = own(), .wanted = {0, labels.rows()}};
  for (Binning* binning : binnings) carry_out(move, labels.part().peers(), *binning, 0, threads);
  tables_.front().binned = move.wanted;
}

void HeldRows::carry_out(const Move& move, const Peers& peers, Binning& binning, std::size_t table,
                         int threads) {
  const DeviceSet host = DeviceSet::cpu(threads);
  BinnedMatrix had(host.stream(ShardId(0)), binning.bins, move.had.size());
  std::visit([&](const auto& source) { had.fill(0, source, {0, move.had.size()}); },
             binning.tables[table]);
  host.synchronize();

  const std::vector<Range> offers = peers.concatenate(std::vector{move.offered});
  const std::vector<Index> starts = peers.bounds(move.offered.size());
  std::vector<std::uint8_t> offered(starts.back());
  const Index pitch = move.wanted.size();
  std::vector<std::uint8_t>& planes = planes_.emplace_back(pitch * binning.bins.planes);
  for (int plane = 0; plane < binning.bins.planes; ++plane) {
    const std::uint8_t* own_bytes = had.planes().plane(plane);
    std::uint8_t* wanted = planes.data() + plane * pitch;
    copy_overlap(own_bytes, move.had, offered.data() + starts[peers.rank()], move.offered);
    peers.share(detail::writable_bytes(offered), starts);
    copy_overlap(own_bytes, move.had, wanted, move.wanted);
    for (int rank = 0; rank < peers.size(); ++rank) {
      copy_overlap(offered.data() + starts[rank], offers[rank], wanted, move.wanted);
    }
  }
  binning.tables[table] = BinPlanes{planes.data(), pitch};
  if (binning.bins.sparse_features == 0) return;
  auto& entries = binning.entries[table];
  entries = std::make_shared<const RowEntries>(move_entries(move, peers, *entries));
}

RowEntries HeldRows::move_entries(const Move& move, const Peers& peers, const RowEntries& had) {
  const auto within = [](Range rows, Range all) {
    return Range{rows.begin - all.begin, rows.end - all.begin};
  };
  RowEntries offered;
  offered.append(had, within(move.offered, move.had));
  const std::vector<Range> offers = peers.concatenate(std::vector{move.offered});
  auto starts = peers.gather(offered.starts);
  auto entries = peers.gather(offered.entries);

  RowEntries wanted{.starts = {0}};
  const auto take = [&](const RowEntries& from, Range its_rows) {
    const Index next = move.wanted.begin + std::ssize(wanted.starts) - 1;
    const Index end = std::min(its_rows.end, move.wanted.end);
    if (its_rows.begin <= next && next < end) wanted.append(from, within({next, end}, its_rows));
  };
  take(had, move.had);
  for (int rank = 0; rank < peers.size(); ++rank) {
    take({std::move(starts[rank]), std::move(entries[rank])}, offers[rank]);
  }
  return wanted;
}

}  // namespace shardboost
