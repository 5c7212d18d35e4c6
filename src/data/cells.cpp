#include "data/cells.hpp"

#include <fmt/format.h>

#include <functional>
#include <vector>

#include "data/text.hpp"

namespace shardboost {

Cells::Cells(const Column& column, Index rows, std::string_view role, CellError::Source source,
             bool absent_is_missing)
    : data_(static_cast<const std::byte*>(column.data)),
      stride_(column.stride),
      listed_(column.listed_rows),
      absent_is_missing_(absent_is_missing),
      rows_(rows),
      entries_(std::ssize(column.categories)),
      type_(column.type),
      source_(source),
      name_(column.name),
      role_(role) {
  if (rows < 0) throw InputError("a table cannot have a negative number of rows");
  if (column.device.is_gpu()) throw InputError(title() + " must be in host memory");
  if (type_ == ColumnType::float16 || type_ == ColumnType::bfloat16) {
    throw InputError(title() + " has 16-bit floats, which only a GPU reads; convert it to float32");
  }
  if ((listed_ ? listed_->size() : rows) > 0 && data_ == nullptr) {
    throw InputError(title() + " points to no data");
  }
  if (!listed_) return;
  if (type_ != ColumnType::float32 && type_ != ColumnType::float64) {
    throw InputError(title() + " is sparse, so it must be of floats or doubles");
  }
  const bool ascend = std::ranges::adjacent_find(*listed_, std::greater_equal()) == listed_->end();
  if (!ascend || first_entry_from(0) > 0 || first_entry_from(rows) < listed_->size()) {
    throw InputError(title() + " must list rows of its table, each once and in ascending order");
  }
}

std::string Cells::title() const {
  return name_.empty() ? fmt::format("the {}", role_)
                       : fmt::format("the {} {}", role_, quote(name_));
}

CellError Cells::error(Index row, std::string_view problem) const {
  return {source_, row, name_, fmt::format("{} {}", title(), problem)};
}

void Cells::refuse_position() const {
  // Whichever thread gets here names the same row.
  Index row = 0;
  while (at<std::int32_t>(row) < entries_) ++row;
  throw error(row, fmt::format("has the category code {}, but only {} categories",
                               at<std::int32_t>(row), entries_));
}

void check_entries(const Cells& cells, const Column& column,
                   FunctionRef<bool(std::string_view)> good, std::string_view problem) {
  if (column.type != ColumnType::category || std::ranges::all_of(column.categories, good)) return;
  std::vector<bool> good_slots{true};
  for (const std::string& entry : column.categories) good_slots.push_back(good(entry));
  for (Index row = 0; row < cells.rows(); ++row) {
    const std::size_t slot = cells.slot_at(row);
    if (!good_slots[slot]) {
      throw cells.error(row, fmt::format("is {}, {}", quote(column.categories[slot - 1]), problem));
    }
  }
}

void check_utf8(const Cells& cells, const Column& column) {
  check_entries(
      cells, column, [](std::string_view text) { return is_utf8(text); },
      "which is not UTF-8; save the data as UTF-8");
}

}  // namespace shardboost
