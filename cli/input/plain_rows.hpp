#pragma once

#include <string_view>
#include <vector>

#include "input/csv_block.hpp"

namespace shardboost::cli {

/// Reads CSV rows that have no quotes, and no words where numbers are expected. A number's end is
/// found by reading it, which takes half the time of splitting the row first.
class PlainRows {
 public:
  PlainRows(const CsvLayout& layout, const std::vector<FileColumn>& columns,
            const std::vector<std::size_t>& kept, Index rows);

  /// Takes whole rows. False if they are not plain, or not all of the header's width.
  bool read(std::string_view text);

  /// Of a kept column, as they are.
  [[nodiscard]] const std::vector<std::string_view>& cells(std::size_t position) const {
    return slots_[position].cells;
  }
  Piece take(const FileColumn& column);

 private:
  struct Slot {
    bool wants_numbers = false;
    bool wants_cells = false;
    Reading reading = Reading::automatic;
    NumberCells numbers;
    std::vector<std::string_view> cells;
  };

  /// Returns the cell's end, or null if it is not plain.
  const char* read_cell(const char* start, const char* limit, Slot& slot) const;
  [[nodiscard]] bool ends_cell(char c) const { return c == separator_ || c == '\n' || c == '\r'; }

  char separator_;
  Notation notation_;
  std::vector<Slot> slots_;
};

}  // namespace shardboost::cli
