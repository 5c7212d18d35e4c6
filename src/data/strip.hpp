#pragma once

#include "data/cells.hpp"

namespace shardboost {

/// Neighbouring columns of some rows of a row-major matrix, read together, which is several times
/// faster than apart. For float and double.
template <class Real>
struct alignas(64) Strip {
  static constexpr Index fewest_columns = 4;
  static constexpr Index most_columns = 16;
  static constexpr Index row_multiple = 16;
  /// Few enough that their cache lines last from one strip to the next.
  static constexpr Index most_rows = 256;

  /// Of a whole multiple of rows.
  void read(const Cells& first_column, Index width, Range rows);

  Real columns[most_columns][most_rows];
};

}  // namespace shardboost
