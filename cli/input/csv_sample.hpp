#pragma once

#include <arrow/csv/options.h>

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "input/cell.hpp"
#include "input/csv_records.hpp"

namespace shardboost::cli {

arrow::csv::ParseOptions parse_options(char separator);

/// A cell as Arrow's parser gives it, without the spaces round it.
inline std::string_view cell_text(const std::uint8_t* data, std::uint32_t size) {
  const std::string_view raw(reinterpret_cast<const char*>(data), size);
  const std::string_view text = trimmed(raw);
  // Arrow leaves the quotes on a cell that has a space before them.
  const bool quoted = text.size() >= 2 && text.front() == '"' && text.back() == '"';
  return quoted && raw.front() == ' ' ? trimmed(text.substr(1, text.size() - 2)) : text;
}

/// The first records of CSV text that are not bare, as one separator splits them.
struct Sample {
  Sample(std::string_view text, char candidate, const std::string& path);

  /// The number of cells in a row that accounts for the most cells; 0 if there are no rows.
  [[nodiscard]] std::size_t usual_width() const;
  /// Drops any records above the header, such as a title, and says whether there were some.
  bool drop_title();

  char separator;
  std::vector<Record> records;
  std::vector<std::vector<std::string>> cells;
};

/// The sample of the separator that fits the text best.
Sample best_sample(std::string_view text, const std::string& path);

}  // namespace shardboost::cli
