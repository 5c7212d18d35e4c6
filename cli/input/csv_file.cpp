#include <arrow/array/builder_binary.h>
#include <arrow/chunked_array.h>
#include <arrow/csv/parser.h>
#include <fmt/core.h>

#include <algorithm>
#include <limits>
#include <optional>
#include <utility>

#include "input/arrow_status.hpp"
#include "input/column_kind.hpp"
#include "input/csv_records.hpp"
#include "input/csv_sample.hpp"
#include "input/table_file.hpp"
#include "input/text_window.hpp"
#include "output/text.hpp"

namespace shardboost::cli {
namespace {

constexpr std::size_t min_block_bytes = 1 << 20;
/// Keeps the pieces of a wide table hundreds of rows long.
constexpr std::size_t block_bytes_per_column = 4 << 10;
constexpr std::size_t max_block_bytes = 256 << 20;

/// A row of a batch that is longer than this is taken for a quote that was left open.
constexpr std::size_t longest_batch_row = 64 << 20;

struct Block {
  std::vector<Piece> columns;
  arrow::ArrayVector kept;
  RowLines row_lines;
  RowLines bare_lines;
  Index lines = 0;
  std::optional<BadLine> bad_line;
  std::string_view last_row;
};

/// What is warned of once all rows are read.
struct OddRows {
  Index bare_rows = 0;
  Index first_bare_line = 0;
  std::string last_row;
  Index last_line = 0;
};

class CsvFile final : public TableFile {
 public:
  CsvFile(FileBytes file, BareRows bare_rows)
      : TableFile(std::move(file)), bare_rows_(bare_rows), body_(bytes(), stream(), path()) {
    const std::string_view start = body_.front(std::max(bytes().size(), batch_bytes));
    std::string_view text = start;
    if (!body_.ends_with(start)) text = text.substr(0, text.find_last_of("\r\n"));
    if (text.starts_with("\xef\xbb\xbf")) text.remove_prefix(3);
    const Sample sample = best_sample(text, path());
    if (sample.records.empty()) throw InputError(fmt::format("{}: the file is empty", path()));
    separator_ = sample.separator;
    names_ = sample.cells[0];

    Records walk(text, separator_);
    while (walk.lines() <= sample.records[0].line) walk.next();
    header_line_ = sample.records[0].line + 1;
    body_.drop(walk.rest().data() - start.data());
    body_line_ = walk.lines() + 1;
    check_sample(sample);
    pointed_thousands_ = sample.columns_of_pointed_thousands();
  }

  [[nodiscard]] const std::vector<std::string>& names() const override { return names_; }
  [[nodiscard]] bool has_header_line() const override { return true; }

  FileContents read(const std::vector<FileColumn>& columns, ThreadPool& pool) override {
    odd_rows_ = {};
    Index line = body_line_;
    const auto texts = split_into_blocks(body_.front(bytes().size()), separator_, block_bytes());
    return read_blocks(texts, line, columns, {}, pool, /*last=*/true);
  }

  FileContents read_batch(const std::vector<FileColumn>& columns,
                          const std::vector<std::size_t>& kept, ThreadPool& pool) override {
    release_pages();
    const std::size_t block = std::min(block_bytes(), batch_bytes / pool.size());
    for (std::size_t size = batch_bytes + block / 2; size < 2 * longest_batch_row; size *= 2) {
      const std::string_view text = body_.front(size);
      const bool last = body_.ends_with(text);
      std::vector<std::string_view> texts = split_into_blocks(text, separator_, block);
      if (!last) texts.pop_back();  // It may end in the middle of a row.
      if (texts.empty() && !last) continue;
      FileContents contents = read_blocks(texts, body_line_, columns, kept, pool, last);
      for (const std::string_view done : texts) body_.drop(done.size());
      return contents;
    }
    fail(body_line_,
         "a row here or soon after is over 64 MiB; close any quote that is left open in it");
  }

 private:
  [[nodiscard]] std::size_t block_bytes() const {
    return std::clamp(names_.size() * block_bytes_per_column, min_block_bytes, max_block_bytes);
  }

  /// The texts start at `line`, which is moved past them.
  FileContents read_blocks(const std::vector<std::string_view>& texts, Index& line,
                           const std::vector<FileColumn>& columns,
                           const std::vector<std::size_t>& kept, ThreadPool& pool, bool last) {
    std::vector<Block> blocks(texts.size());
    pool.run(std::ssize(texts), [&](Index task, int) {
      const auto block = static_cast<std::size_t>(task);
      blocks[block] = read_block(texts[block], columns, kept);
    });

    FileContents contents{.columns = std::vector<std::vector<Piece>>(columns.size()),
                          .rows = {path(), "line", {}},
                          .last = last};
    std::vector<arrow::ArrayVector> chunks(kept.size());
    for (Block& block : blocks) {
      if (block.bad_line) fail(line + block.bad_line->line, block.bad_line->problem);
      for (std::size_t column = 0; column < block.columns.size(); ++column) {
        contents.columns[column].push_back(std::move(block.columns[column]));
      }
      for (std::size_t k = 0; k < block.kept.size(); ++k) chunks[k].push_back(block.kept[k]);
      contents.rows.lines.append(block.row_lines, line);
      note_odd_rows(block, line);
      line += block.lines;
    }
    for (arrow::ArrayVector& column : chunks) {
      contents.kept.push_back(
          std::make_shared<arrow::ChunkedArray>(std::move(column), arrow::utf8()));
    }
    if (last) {
      warn_of_odd_rows(contents);
      warn_of_pointed_thousands(contents, columns);
    }
    return contents;
  }

  [[noreturn]] void fail(Index line, std::string_view problem) const {
    throw InputError(at_line(path(), line, problem));
  }

  [[nodiscard]] std::string wrong_width(std::size_t cells) const {
    return fmt::format(
        "the row has {} cells, but the header on line {} has {}; remove any title above the header "
        "or note below the table, and put quotes round cells that hold a separator",
        cells, header_line_, names_.size());
  }

  /// A title is better reported now than as a missing column later.
  void check_sample(const Sample& sample) const {
    const std::string_view header = sample.records[0].text;
    if (!is_utf8(header) || header.find('\0') != std::string_view::npos) {
      fail(header_line_, "the header is not UTF-8 text; save the table as UTF-8 CSV or Parquet");
    }
    for (std::size_t row = 0; row < sample.records.size(); ++row) {
      const Record& record = sample.records[row];
      if (const auto bad = find_problem(record)) fail(record.line + 1, bad->problem);
      const std::size_t cells = sample.cells[row].size();
      if (cells != names_.size()) fail(record.line + 1, wrong_width(cells));
    }
  }

  /// Notes the line of each row, and returns the runs of text that are left without blank rows.
  std::vector<std::string_view> find_rows(std::string_view text, Block& block) const {
    std::vector<std::string_view> runs;
    Records walk(text, separator_);
    for (bool in_run = false; !walk.done();) {
      const Record record = walk.next();
      block.bad_line = find_problem(record);
      if (block.bad_line) break;
      const bool bare = is_bare(record, separator_);
      if (bare && (bare_rows_ == BareRows::skip || is_empty(record, separator_))) {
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

  [[nodiscard]] Block read_block(std::string_view text, const std::vector<FileColumn>& columns,
                                 const std::vector<std::size_t>& kept) const {
    Block block;
    const std::vector<std::string_view> runs = find_rows(text, block);
    if (runs.empty()) return block;

    arrow::csv::ParseOptions options = parse_options(separator_);
    options.invalid_row_handler = [&](const arrow::csv::InvalidRow& row) {
      block.bad_line = {block.row_lines.line(row.number),
                        wrong_width(static_cast<std::size_t>(row.actual_columns))};
      return arrow::csv::InvalidRowResult::Error;
    };
    arrow::csv::BlockParser parser(options, static_cast<std::int32_t>(names_.size()),
                                   /*first_row=*/0, std::numeric_limits<std::int32_t>::max());
    std::uint32_t parsed = 0;
    const arrow::Status status = parser.ParseFinal(runs, &parsed);
    if (block.bad_line) return block;
    check(status, path());

    std::vector<std::string_view> cells(static_cast<std::size_t>(parser.num_rows()));
    for (const FileColumn& column : columns) {
      auto cell = cells.begin();
      check(parser.VisitColumn(static_cast<std::int32_t>(column.position),
                               [&](const std::uint8_t* data, std::uint32_t size, bool) {
                                 *cell++ = cell_text(data, size);
                                 return arrow::Status::OK();
                               }),
            path());
      block.columns.push_back(parse_cells(cells, column.reading));
    }
    for (const std::size_t position : kept) keep_column(parser, position, block);
    return block;
  }

  void keep_column(const arrow::csv::BlockParser& parser, std::size_t position,
                   Block& block) const {
    arrow::StringBuilder cells;
    const auto add = [&](const std::uint8_t* data, std::uint32_t size, bool /*quoted*/) {
      const std::string_view text(reinterpret_cast<const char*>(data), size);
      if (!block.bad_line && !is_utf8(text)) {
        block.bad_line = {block.row_lines.line(cells.length()),
                          not_utf8_problem(text, names_[position])};
      }
      return text.empty() ? cells.AppendNull() : cells.Append(text);
    };
    check(parser.VisitColumn(static_cast<std::int32_t>(position), add), path());
    block.kept.push_back(checked(cells.Finish(), path()));
  }

  void note_odd_rows(const Block& block, Index first_line) {
    if (odd_rows_.bare_rows == 0 && block.bare_lines.rows() > 0) {
      odd_rows_.first_bare_line = first_line + block.bare_lines.line(0);
    }
    odd_rows_.bare_rows += block.bare_lines.rows();
    if (block.last_row.empty()) return;
    odd_rows_.last_row = block.last_row;
    odd_rows_.last_line = first_line + block.row_lines.line(block.row_lines.rows() - 1);
  }

  void warn_of_odd_rows(FileContents& contents) const {
    if (odd_rows_.bare_rows > 0) {
      contents.warnings.push_back(
          at_line(path(), odd_rows_.first_bare_line,
                  fmt::format("the row has no values, but counts as a row ({} in all)",
                              odd_rows_.bare_rows)));
    }
    const Sample last(odd_rows_.last_row, separator_, path());
    if (!last.cells.empty() && lower_case(last.cells[0][0]).ends_with("total")) {
      contents.warnings.push_back(at_line(path(), odd_rows_.last_line,
                                          "the last row looks like totals, but is read as data"));
    }
  }

  void warn_of_pointed_thousands(FileContents& contents,
                                 const std::vector<FileColumn>& columns) const {
    std::vector<std::string> doubtful;
    for (const auto& [position, reading] : columns) {
      if (reading != Reading::text && pointed_thousands_[position]) {
        doubtful.push_back(names_[position]);
      }
    }
    if (doubtful.empty()) return;
    contents.warnings.push_back(fmt::format(
        "{}: numbers like 1.234 in {} are read as decimals; if the points mark thousands, remove "
        "them",
        path(), quote_some(doubtful)));
  }

  BareRows bare_rows_;
  char separator_ = ',';
  std::vector<std::string> names_;
  std::vector<bool> pointed_thousands_;
  Index header_line_ = 1;
  TextWindow body_;
  Index body_line_ = 2;
  OddRows odd_rows_;
};

}  // namespace

std::unique_ptr<TableFile> open_csv(FileBytes file, BareRows bare_rows) {
  return std::make_unique<CsvFile>(std::move(file), bare_rows);
}

}  // namespace shardboost::cli
