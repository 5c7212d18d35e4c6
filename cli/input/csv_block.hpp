#pragma once

#include <arrow/type_fwd.h>

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "input/csv_records.hpp"
#include "input/table_file.hpp"

namespace shardboost::cli {

/// What a run of whole CSV records holds. Lines are counted from its start.
struct CsvBlock {
  std::vector<Piece> columns;
  arrow::ArrayVector kept;
  RowLines row_lines;
  RowLines bare_lines;
  Index lines = 0;
  std::optional<BadLine> bad_line;
  std::string_view last_row;
};

/// What a CSV file's start says of the rest.
struct CsvLayout {
  std::string path;
  BareRows bare_rows;
  char separator = ',';
  std::vector<std::string> names = {};
  Index header_line = 1;
  Notation notation = {};

  /// The problem of a row with this many cells.
  [[nodiscard]] std::string wrong_width(std::size_t cells) const;
};

CsvBlock read_csv_block(std::string_view text, const CsvLayout& layout,
                        const std::vector<FileColumn>& columns,
                        const std::vector<std::size_t>& kept);

}  // namespace shardboost::cli
