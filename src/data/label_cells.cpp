#include "data/label_cells.hpp"

#include <cmath>
#include <unordered_map>

#include "data/text.hpp"

namespace shardboost {

std::vector<double> first_positions(const std::vector<std::string>& entries) {
  std::unordered_map<std::string_view, double> firsts(entries.size());
  std::vector<double> positions;
  positions.reserve(entries.size());
  for (const std::string& entry : entries) {
    const auto own = trimmed(entry).empty() ? not_a_number : static_cast<double>(positions.size());
    positions.push_back(firsts.try_emplace(entry, own).first->second);
  }
  return positions;
}

std::string cell_text(const Cells& cells, const Column& column, Index row) {
  if (column.type != ColumnType::category) {
    return with_stored_type(column.type, [&]<class T>(T) { return stored_text(cells.at<T>(row)); });
  }
  const std::size_t slot = cells.slot_at(row);
  return slot == 0 ? "" : column.categories[slot - 1];
}

void check_finite(const NumberReader& reader, const Column& column, Index row) {
  const double value = reader.at(row);
  if (std::isfinite(value)) return;
  const Cells& cells = reader.cells();
  if (std::isinf(value)) throw cells.error(row, "is infinite; remove the row or correct it");
  const std::string text = cell_text(cells, column, row);
  if (parse_cell(text)) throw cells.error(row, "is missing; remove the row or fill it in");
  throw cells.error(row, "is " + quote(text) + ", not a number; remove the row or correct it");
}

}  // namespace shardboost
