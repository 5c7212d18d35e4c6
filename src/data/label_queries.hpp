#pragma once

#include <vector>

#include "data/number_reader.hpp"

namespace shardboost {

/// The first row of each query, and then the number of rows. Throws CellError for a missing query,
/// and for one whose rows are not next to each other.
std::vector<Index> find_query_bounds(const Cells& cells, const Column& column);

/// Throws CellError for the first row whose weight differs from that of the row before it in its
/// query.
void check_equal_within(const std::vector<Index>& query_bounds, const NumberReader& weights);

}  // namespace shardboost
