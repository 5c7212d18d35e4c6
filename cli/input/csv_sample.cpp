#include "input/csv_sample.hpp"

#include <arrow/csv/parser.h>
#include <fmt/core.h>

#include <algorithm>
#include <map>
#include <span>
#include <utility>

#include "input/arrow_status.hpp"
#include "input/row_places.hpp"

namespace shardboost::cli {
namespace {

constexpr Index max_csv_columns = 1 << 20;
constexpr std::size_t sample_records = 64;
/// Past its first few records, a sample ends at this size.
constexpr std::size_t sample_bytes = 64 << 10;
constexpr std::size_t least_sample_records = 8;
/// A broken record may be the rest of the file; its start is enough to show the separator.
constexpr std::size_t broken_record_bytes = 1 << 20;

std::vector<std::string> split(std::string_view text, char separator, const std::string& path) {
  arrow::csv::BlockParser parser(parse_options(separator), /*num_cols=*/-1, /*first_row=*/0,
                                 /*max_num_rows=*/1);
  std::uint32_t parsed = 0;
  check(parser.ParseFinal(text, &parsed), path);
  std::vector<std::string> row;
  const auto add = [&](const std::uint8_t* data, std::uint32_t size, bool) {
    row.emplace_back(cell_text(data, size));
    return arrow::Status::OK();
  };
  check(parser.VisitLastRow(add), path);
  return row;
}

/// Best is the separator that cuts the most rows alike, if those are most or include the first.
Index merit(const Sample& sample) {
  const std::size_t width = sample.usual_width();
  const Index alike = std::ranges::count(sample.cells, width, &std::vector<std::string>::size);
  if (width <= 1) return 0;
  return 2 * alike >= std::ssize(sample.cells) || sample.cells[0].size() == width ? alike : 0;
}

/// The columns that have values, and no words, in the later half of the rows of this width.
std::vector<std::size_t> columns_of_values(const Sample& sample, std::size_t width) {
  std::vector<bool> has_values(width);
  std::vector<bool> has_words(width);
  for (const auto& row : std::span(sample.cells).subspan(sample.cells.size() / 2 + 1)) {
    for (std::size_t column = 0; column < width && row.size() == width; ++column) {
      const CellKind kind = parse_cell(row[column]).kind;
      if (kind != CellKind::missing)
        (kind < CellKind::word ? has_values : has_words)[column] = true;
    }
  }
  std::vector<std::size_t> columns;
  for (std::size_t column = 0; column < width; ++column) {
    if (has_values[column] && !has_words[column]) columns.push_back(column);
  }
  return columns;
}

}  // namespace

arrow::csv::ParseOptions parse_options(char separator) {
  auto options = arrow::csv::ParseOptions::Defaults();
  options.delimiter = separator;
  options.newlines_in_values = true;
  return options;
}

Sample::Sample(std::string_view text, char candidate, const std::string& path)
    : separator(candidate) {
  for (Records walk(text, separator); !walk.done() && records.size() < sample_records;) {
    const Record record = walk.next();
    if (is_bare(record, separator)) continue;
    const std::string_view head =
        record.text.substr(0, find_problem(record) ? broken_record_bytes : record.text.size());
    if (std::ranges::count(head, separator) >= max_csv_columns) {
      throw InputError(
          at_line(path, record.line + 1,
                  fmt::format("a row may have at most {} cells; save a wider table as LibSVM",
                              max_csv_columns)));
    }
    records.push_back(record);
    cells.push_back(split(head, separator, path));
    if (records.size() >= least_sample_records && text.size() - walk.rest().size() > sample_bytes)
      break;
  }
}

std::size_t Sample::usual_width() const {
  std::map<std::size_t, std::size_t> cells_by_width = {{0, 0}};
  for (const auto& row : cells) cells_by_width[row.size()] += row.size();
  return std::ranges::max_element(cells_by_width, {}, [](auto& entry) { return entry.second; })
      ->first;
}

bool Sample::drop_title() {
  const std::size_t width = usual_width();
  // Found only if there is a doubt, since a wide table has many cells.
  std::optional<std::vector<std::size_t>> numeric;
  const auto has_names = [&](const std::vector<std::string>& row) {
    const auto is_word = [&](std::size_t k) { return parse_cell(row[k]).kind >= CellKind::word; };
    return 2 * std::ranges::count_if(*numeric, is_word) > std::ssize(*numeric);
  };
  // A header fills more cells than any row above it, and has words where later rows have numbers.
  // In a table of text alone, it fills over twice as many.
  Index header = 0;
  Index most_filled = 0;
  for (Index row = 0; row < std::ssize(cells); ++row) {
    if (cells[row].size() != width) continue;
    const Index filled = std::ssize(cells[row]) - std::ranges::count(cells[row], "");
    if (row > 0 && filled > most_filled) {
      if (!numeric) numeric = columns_of_values(*this, width);
      if (numeric->empty() ? filled > 2 * most_filled : has_names(cells[row])) header = row;
    }
    most_filled = std::max(most_filled, filled);
  }
  records.erase(records.begin(), records.begin() + header);
  cells.erase(cells.begin(), cells.begin() + header);
  return header > 0;
}

Sample best_sample(std::string_view text, const std::string& path) {
  // The comma loses a tie, since it is the likeliest to occur inside cells.
  Sample best(text, ',', path);
  for (const char separator : {'|', ';', '\t'}) {
    if (text.substr(0, sample_bytes).find(separator) == std::string_view::npos) continue;
    Sample other(text, separator, path);
    if (merit(other) >= std::max<Index>(1, merit(best))) best = std::move(other);
  }
  return best;
}

}  // namespace shardboost::cli
