#pragma once

#include <limits>
#include <string>
#include <vector>

#include "data/number_reader.hpp"

/// Single cells of the columns that are not features.
namespace shardboost {

inline constexpr double not_a_number = std::numeric_limits<double>::quiet_NaN();

/// For each entry of a dictionary, the position of the first with its text; NaN if it is blank.
std::vector<double> first_positions(const std::vector<std::string>& entries);

/// A cell as the user gave it; empty if it is missing.
std::string cell_text(const Cells& cells, const Column& column, Index row);

/// Throws CellError if the cell is missing, infinite or not a number.
void check_finite(const NumberReader& reader, const Column& column, Index row);

}  // namespace shardboost
