#include "input/totals_row.hpp"

#include <algorithm>
#include <cmath>
#include <limits>
#include <utility>

namespace shardboost::cli {
namespace {

/// Of the numbers above a column's last cell.
struct Above {
  double sum = 0;
  double largest = 0;
};

bool ends_in_total(const std::vector<Piece>& pieces, bool named) {
  Above above;
  double last = std::numeric_limits<double>::quiet_NaN();
  for (const Piece& piece : pieces) {
    const auto* numbers = std::get_if<std::vector<double>>(&piece.values);
    if (numbers == nullptr) return false;
    for (const double number : *numbers) {
      const double earlier = std::exchange(last, number);
      if (std::isfinite(earlier))
        above = {above.sum + earlier, std::max(above.largest, std::abs(earlier))};
    }
  }
  if (!std::isfinite(last)) return false;
  if (named) return std::abs(last) > 1.5 * above.largest;
  // A spreadsheet saves the digits that it shows.
  constexpr double rounding = 1e-4;
  return std::abs(last) > 5 * above.largest &&
         std::abs(last - above.sum) <= rounding * std::abs(last);
}

}  // namespace

bool starts_as_totals(const std::vector<std::string>& cells) {
  const auto first = std::ranges::find_if_not(cells, &std::string::empty);
  const std::string word = first == cells.end() ? "" : lower_case(*first);
  return word.ends_with("total") || word.starts_with("total");
}

bool ends_in_totals(const std::vector<std::vector<Piece>>& columns, bool named) {
  return std::ranges::any_of(columns,
                             [&](const auto& pieces) { return ends_in_total(pieces, named); });
}

}  // namespace shardboost::cli
