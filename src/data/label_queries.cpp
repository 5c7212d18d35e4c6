#include "data/label_queries.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <utility>

#include "data/label_cells.hpp"
#include "data/label_survey.hpp"
#include "data/text.hpp"

namespace shardboost {
namespace {

using Run = std::pair<double, Index>;

/// The value and the first row of each run of equal values.
std::vector<Run> find_runs(const NumberReader& reader) {
  const Index rows = reader.cells().rows();
  std::vector<Run> runs;
  std::array<double, label_block> block{};
  double last = not_a_number;
  for (Index first = 0; first < rows; first += label_block) {
    const Index end = std::min(first + label_block, rows);
    reader.read({first, end}, block.data());
    for (Index row = first; row < end; ++row) {
      const double value = block[static_cast<std::size_t>(row - first)];
      if (value != std::exchange(last, value)) runs.emplace_back(value, row);
    }
  }
  return runs;
}

}  // namespace

std::vector<Index> find_query_bounds(const Cells& cells, const Column& column) {
  const NumberReader ids = column.type == ColumnType::category
                               ? NumberReader(cells, first_positions(column.categories))
                               : NumberReader(cells, column);
  std::vector<Run> runs = find_runs(ids);
  std::vector<Index> bounds;
  bounds.reserve(runs.size() + 1);
  for (const auto& [id, row] : runs) {
    if (!std::isfinite(id)) check_finite(ids, column, row);
    bounds.push_back(row);
  }
  bounds.push_back(cells.rows());

  std::ranges::sort(runs);
  Index repeat = cells.rows();
  for (std::size_t run = 1; run < runs.size(); ++run) {
    if (runs[run].first == runs[run - 1].first) repeat = std::min(repeat, runs[run].second);
  }
  if (repeat == cells.rows()) return bounds;
  throw cells.error(repeat, "is " + quote(cell_text(cells, column, repeat)) +
                                " again, after other queries; sort the rows by query");
}

void check_equal_within(const std::vector<Index>& query_bounds, const NumberReader& weights) {
  for (const auto& [weight, row] : find_runs(weights)) {
    if (std::ranges::binary_search(query_bounds, row)) continue;
    throw weights.cells().error(
        row, "changes within a query; ranking weighs whole queries, so give their rows one weight");
  }
}

}  // namespace shardboost
