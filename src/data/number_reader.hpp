#pragma once

#include <cmath>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "data/cells.hpp"
#include "data/text.hpp"
#include "shardboost/runtime/span.hpp"

namespace shardboost {

/// Text as a cell of a numeric column: NaN for the usual marks of a missing number, and nothing if
/// it is neither.
std::optional<double> parse_cell(std::string_view text);

/// A stored number as it was given; empty if it is missing.
template <class T>
std::string stored_text(T number) {
  if constexpr (std::is_integral_v<T>) {
    return std::to_string(number);
  } else {
    return std::isnan(number) ? "" : number_text(number);
  }
}

/// Any column as numbers, NaN where missing.
class NumberReader {
 public:
  NumberReader() = default;
  /// Text that is not a number reads as NaN.
  NumberReader(Cells cells, const Column& column);
  /// A text column, with a number for each entry of its dictionary.
  NumberReader(Cells cells, const std::vector<double>& entry_values);

  [[nodiscard]] const Cells& cells() const { return cells_; }

  [[nodiscard]] double at(Index row) const;
  void read(Range rows, float* out) const;
  void read(Range rows, double* out) const;
  void gather(Span<const Index> rows, double* out) const;

 private:
  /// Calls `body(T{}, value)`, where `value` turns a stored `T` into its number.
  template <class Body>
  auto visit(Body body) const;
  template <class Out>
  void read_as(Range rows, Out* out) const;

  Cells cells_;
  std::vector<double> slot_values_;
};

}  // namespace shardboost
