#include "input/csv_block.hpp"

#include <arrow/csv/parser.h>
#include <fmt/core.h>

#include <limits>
#include <utility>

#include "input/arrow_column.hpp"
#include "input/arrow_status.hpp"
#include "input/column_kind.hpp"
#include "input/csv_sample.hpp"
#include "input/plain_rows.hpp"

namespace shardboost::cli {
namespace {

/// Notes the line of each row, and returns the runs of text that are left without blank rows.
std::vector<std::string_view> find_rows(std::string_view text, const CsvLayout& layout,
                                        CsvBlock& block) {
  std::vector<std::string_view> runs;
  Records walk(text, layout.separator);
  for (bool in_run = false; !walk.done();) {
    const Record record = walk.next();
    block.bad_line = find_problem(record);
    if (block.bad_line) break;
    const bool bare = is_bare(record, layout.separator);
    if (bare && (layout.bare_rows == BareRows::skip || is_empty(record, layout.separator))) {
      in_run = false;
      continue;
    }
    if (bare) block.bare_lines.add(record.line);
    block.row_lines.add(record.line);
    block.last_row = record.text;
    if (!std::exchange(in_run, true)) runs.push_back(record.text.substr(0, 0));
    runs.back() = {runs.back().data(), runs.back().size() + record.text.size()};
  }
  block.lines = walk.lines();
  return runs;
}

void keep(const std::vector<std::string_view>& cells, std::string_view name,
          const CsvLayout& layout, CsvBlock& block) {
  const auto bad = std::ranges::find_if_not(cells, is_utf8);
  if (!block.bad_line && bad != cells.end()) {
    block.bad_line = {block.row_lines.line(bad - cells.begin()), not_utf8_problem(*bad, name)};
  }
  block.kept.push_back(text_array(cells, layout.path));
}

void split_with_arrow(const std::vector<std::string_view>& runs, const CsvLayout& layout,
                      const std::vector<FileColumn>& columns, const std::vector<std::size_t>& kept,
                      CsvBlock& block) {
  arrow::csv::ParseOptions options = parse_options(layout.separator);
  options.invalid_row_handler = [&](const arrow::csv::InvalidRow& row) {
    block.bad_line = {block.row_lines.line(row.number),
                      layout.wrong_width(static_cast<std::size_t>(row.actual_columns))};
    return arrow::csv::InvalidRowResult::Error;
  };
  arrow::csv::BlockParser parser(options, static_cast<std::int32_t>(layout.names.size()),
                                 /*first_row=*/0, std::numeric_limits<std::int32_t>::max());
  std::uint32_t parsed = 0;
  const arrow::Status status = parser.ParseFinal(runs, &parsed);
  if (block.bad_line) return;
  check(status, layout.path);

  std::vector<std::string_view> cells(static_cast<std::size_t>(parser.num_rows()));
  const auto read_cells = [&](std::size_t position, bool trim) {
    auto cell = cells.begin();
    const auto add = [&](const std::uint8_t* data, std::uint32_t size, bool /*quoted*/) {
      *cell++ = trim ? cell_text(data, size)
                     : std::string_view(reinterpret_cast<const char*>(data), size);
      return arrow::Status::OK();
    };
    check(parser.VisitColumn(static_cast<std::int32_t>(position), add), layout.path);
  };
  for (const FileColumn& column : columns) {
    read_cells(column.position, /*trim=*/true);
    block.columns.push_back(parse_cells(cells, column.reading, layout.notation));
  }
  for (const std::size_t position : kept) {
    read_cells(position, /*trim=*/false);
    keep(cells, layout.names[position], layout, block);
  }
}

}  // namespace

std::string CsvLayout::wrong_width(std::size_t cells) const {
  return fmt::format(
      "the row has {} cells, but the header on line {} has {}; remove any title above the header "
      "or note below the table, and put quotes round cells that hold a separator",
      cells, header_line, names.size());
}

CsvBlock read_csv_block(std::string_view text, const CsvLayout& layout,
                        const std::vector<FileColumn>& columns,
                        const std::vector<std::size_t>& kept) {
  CsvBlock block;
  const std::vector<std::string_view> runs = find_rows(text, layout, block);
  if (runs.empty()) return block;
  PlainRows plain(layout, columns, kept, block.row_lines.rows());
  if (!std::ranges::all_of(runs, [&](std::string_view run) { return plain.read(run); })) {
    split_with_arrow(runs, layout, columns, kept, block);
    return block;
  }
  for (const std::size_t position : kept) {
    keep(plain.cells(position), layout.names[position], layout, block);
  }
  for (const FileColumn& column : columns) block.columns.push_back(plain.take(column));
  return block;
}

}  // namespace shardboost::cli
