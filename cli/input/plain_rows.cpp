#include "input/plain_rows.hpp"

#include <algorithm>
#include <charconv>
#include <cmath>

namespace shardboost::cli {

PlainRows::PlainRows(const CsvLayout& layout, const std::vector<FileColumn>& columns,
                     const std::vector<std::size_t>& kept, Index rows)
    : separator_(layout.separator), notation_(layout.notation), slots_(layout.names.size()) {
  for (const auto& [position, reading] : columns) {
    Slot& slot = slots_[position];
    slot.reading = reading;
    slot.wants_cells = reading == Reading::text;
    slot.wants_numbers = !slot.wants_cells;
    if (slot.wants_numbers) slot.numbers.values.reserve(rows);
  }
  for (const std::size_t position : kept) slots_[position].wants_cells = true;
}

bool PlainRows::read(std::string_view text) {
  if (text.find('"') != std::string_view::npos) return false;
  const char* const limit = text.data() + text.size();
  for (const char* place = text.data(); place != limit;) {
    for (Slot& slot : slots_) {
      place = read_cell(place, limit, slot);
      if (place == nullptr) return false;
      const bool ends_row = place == limit || *place != separator_;
      if (ends_row != (&slot == &slots_.back())) return false;
      if (place == limit) break;
      place += *place == '\r' && place + 1 != limit && place[1] == '\n' ? 2 : 1;
    }
  }
  return true;
}

const char* PlainRows::read_cell(const char* start, const char* limit, Slot& slot) const {
  const char* end = start;
  double number = NAN;
  if (slot.wants_numbers && notation_.mark != DecimalMark::comma)
    end = std::from_chars(start, limit, number).ptr;
  const bool is_number = !std::isnan(number) && (end == limit || ends_cell(*end));
  if (!is_number) end = std::find_if(start, limit, [&](char c) { return ends_cell(c); });

  const std::string_view cell(start, end);
  if (slot.wants_cells) slot.cells.push_back(cell);
  if (is_number) {
    slot.numbers.add({CellKind::number, number}, cell);
  } else if (slot.wants_numbers && !slot.numbers.add(trimmed(cell), slot.reading, notation_)) {
    return nullptr;
  }
  return end;
}

Piece PlainRows::take(const FileColumn& column) {
  Slot& slot = slots_[column.position];
  if (slot.wants_numbers) return {std::move(slot.numbers.values), std::move(slot.numbers.census)};
  std::ranges::transform(slot.cells, slot.cells.begin(), trimmed);
  return collect_words(slot.cells);
}

}  // namespace shardboost::cli
