#pragma once

#include <vector>

#include "input/column_kind.hpp"
#include "input/name_index.hpp"

namespace shardboost::cli {

/// What holds for the rows of all processes.
struct TableSurvey {
  std::vector<ColumnKind> kinds;
  RowPlaces places;
};

/// All processes call it, with their own pieces and places. Throws InputError for the first row
/// that has a bad cell.
TableSurvey survey_table(const std::vector<ColumnRequest>& requests,
                         const std::vector<std::vector<Piece>>& columns, RowPlaces places,
                         const Peers& peers);

}  // namespace shardboost::cli
