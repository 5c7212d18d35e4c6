#pragma once

#include <string>
#include <vector>

#include "input/piece.hpp"

namespace shardboost::cli {

/// Whether the first filled cell starts or ends with `total`.
bool starts_as_totals(const std::vector<std::string>& cells);

/// Whether, in some column, the last number is the sum of many above it. In a row that is `named`
/// as totals it need only be well beyond them, since a process may have just a part of the rows.
bool ends_in_totals(const std::vector<std::vector<Piece>>& columns, bool named);

}  // namespace shardboost::cli
