#include "input/table_survey.hpp"

#include <functional>
#include <utility>

#include "shardboost/runtime/error.hpp"

namespace shardboost::cli {
namespace {

void require_same_requests(const std::vector<ColumnRequest>& requests, const Peers& peers) {
  Message all;
  for (const auto& [name, reading] : requests) all.put(name, reading);
  peers.require_same({{"the number of columns to read", std::to_string(requests.size())},
                      {"the hash of the columns' names and roles",
                       std::to_string(std::hash<std::string>()(all.bytes()))}});
}

void put_census(const Census& census, Message& message) {
  message.put(census.rounded);
  for (std::size_t kind = 0; kind < cell_kinds; ++kind) {
    const auto& [count, first_row, first_text] = census[static_cast<CellKind>(kind)];
    message.put(count);
    if (count > 0) message.put(first_row, first_text);
  }
}

Census take_census(Message& message) {
  Census census;
  message.take(census.rounded);
  for (std::size_t kind = 0; kind < cell_kinds; ++kind) {
    Census::Tally tally{.count = message.next<Index>(), .first_text = {}};
    if (tally.count == 0) continue;
    message.take(tally.first_row, tally.first_text);
    census.add(static_cast<CellKind>(kind), tally.first_row, tally.first_text, tally.count);
  }
  return census;
}

/// Replaces a process's own censuses and places with those of all.
void pool_findings(std::vector<Census>& censuses, RowPlaces& places, const Peers& peers) {
  Message own;
  for (Census& census : censuses) put_census(std::exchange(census, {}), own);
  own.put(places.size());
  for (const FileRows& file : std::exchange(places, {})) {
    own.put(file.path, file.unit, file.lines.runs(), file.lines.rows());
  }
  for (std::string& bytes : peers.gather(own.bytes())) {
    Message theirs(std::move(bytes));
    const Index rows_before = rows_of(places);
    for (Census& census : censuses) census.append(take_census(theirs), rows_before);
    for (auto files = theirs.next<std::size_t>(); files > 0; --files) {
      FileRows& file = places.emplace_back();
      theirs.take(file.path, file.unit);
      auto runs = theirs.next<std::vector<RowLines::Run>>();
      file.lines = RowLines(std::move(runs), theirs.next<Index>());
    }
  }
}

}  // namespace

TableSurvey survey_table(const std::vector<ColumnRequest>& requests,
                         const std::vector<std::vector<Piece>>& columns, RowPlaces places,
                         const Peers& peers) {
  std::vector<Census> pooled;
  if (!peers.alone()) {
    require_same_requests(requests, peers);
    for (const std::vector<Piece>& pieces : columns) pooled.push_back(census_of(pieces));
    pool_findings(pooled, places, peers);
  }
  std::vector<ColumnKind> kinds;
  std::optional<BadCell> first_bad;
  for (std::size_t column = 0; column < requests.size(); ++column) {
    const auto& [name, reading] = requests[column];
    kinds.push_back(
        decide_kind(name, reading, peers.alone() ? census_of(columns[column]) : pooled[column]));
    const std::optional<BadCell>& bad = kinds.back().bad_cell;
    if (bad && (!first_bad || bad->row < first_bad->row)) first_bad = bad;
  }
  if (first_bad) throw InputError(at_row(places, first_bad->row, first_bad->problem));
  return {std::move(kinds), std::move(places)};
}

}  // namespace shardboost::cli
