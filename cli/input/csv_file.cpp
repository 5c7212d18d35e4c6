#include <arrow/chunked_array.h>
#include <arrow/type.h>
#include <fmt/core.h>

#include <algorithm>
#include <utility>

#include "input/csv_block.hpp"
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
      : TableFile(std::move(file)), layout_{path(), bare_rows}, body_(bytes(), stream(), path()) {
    const std::string_view start = body_.front(std::max(bytes().size(), batch_bytes));
    std::string_view text = start;
    if (!body_.ends_with(start)) text = text.substr(0, text.find_last_of("\r\n"));
    if (text.starts_with("\xef\xbb\xbf")) text.remove_prefix(3);
    const Sample sample = best_sample(text, path());
    if (sample.records.empty()) throw InputError(fmt::format("{}: the file is empty", path()));
    layout_.separator = sample.separator;
    layout_.names = sample.cells[0];

    Records walk(text, layout_.separator);
    while (walk.lines() <= sample.records[0].line) walk.next();
    layout_.header_line = sample.records[0].line + 1;
    body_.drop(walk.rest().data() - start.data());
    body_line_ = walk.lines() + 1;
    check_sample(sample);
    pointed_thousands_ = sample.columns_of_pointed_thousands();
  }

  [[nodiscard]] const std::vector<std::string>& names() const override { return layout_.names; }
  [[nodiscard]] bool has_header_line() const override { return true; }

  FileContents read(const std::vector<FileColumn>& columns, ThreadPool& pool) override {
    odd_rows_ = {};
    Index line = body_line_;
    const auto texts =
        split_into_blocks(body_.front(bytes().size()), layout_.separator, block_bytes());
    return read_blocks(texts, line, columns, {}, pool, /*last=*/true);
  }

  FileContents read_batch(const std::vector<FileColumn>& columns,
                          const std::vector<std::size_t>& kept, ThreadPool& pool) override {
    release_pages();
    const std::size_t block = std::min(block_bytes(), batch_bytes / pool.size());
    for (std::size_t size = batch_bytes + block / 2; size < 2 * longest_batch_row; size *= 2) {
      const std::string_view text = body_.front(size);
      const bool last = body_.ends_with(text);
      std::vector<std::string_view> texts = split_into_blocks(text, layout_.separator, block);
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
    return std::clamp(layout_.names.size() * block_bytes_per_column, min_block_bytes,
                      max_block_bytes);
  }

  /// The texts start at `line`, which is moved past them.
  FileContents read_blocks(const std::vector<std::string_view>& texts, Index& line,
                           const std::vector<FileColumn>& columns,
                           const std::vector<std::size_t>& kept, ThreadPool& pool, bool last) {
    std::vector<CsvBlock> blocks(texts.size());
    pool.run(std::ssize(texts), [&](Index task, int) {
      const auto block = static_cast<std::size_t>(task);
      blocks[block] = read_csv_block(texts[block], layout_, columns, kept);
    });

    FileContents contents{.columns = std::vector<std::vector<Piece>>(columns.size()),
                          .rows = {path(), "line", {}},
                          .last = last};
    std::vector<arrow::ArrayVector> chunks(kept.size());
    for (CsvBlock& block : blocks) {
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

  /// A title is better reported now than as a missing column later.
  void check_sample(const Sample& sample) const {
    const std::string_view header = sample.records[0].text;
    if (!is_utf8(header) || header.find('\0') != std::string_view::npos) {
      fail(layout_.header_line,
           "the header is not UTF-8 text; save the table as UTF-8 CSV or Parquet");
    }
    for (std::size_t row = 0; row < sample.records.size(); ++row) {
      const Record& record = sample.records[row];
      if (const auto bad = find_problem(record)) fail(record.line + 1, bad->problem);
      const std::size_t cells = sample.cells[row].size();
      if (cells != layout_.names.size()) fail(record.line + 1, layout_.wrong_width(cells));
    }
  }

  void note_odd_rows(const CsvBlock& block, Index first_line) {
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
    const Sample last(odd_rows_.last_row, layout_.separator, path());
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
        doubtful.push_back(layout_.names[position]);
      }
    }
    if (doubtful.empty()) return;
    contents.warnings.push_back(fmt::format(
        "{}: numbers like 1.234 in {} are read as decimals; if the points mark thousands, remove "
        "them",
        path(), quote_some(doubtful)));
  }

  CsvLayout layout_;
  std::vector<bool> pointed_thousands_;
  TextWindow body_;
  Index body_line_ = 2;
  OddRows odd_rows_;
};

}  // namespace

std::unique_ptr<TableFile> open_csv(FileBytes file, BareRows bare_rows) {
  return std::make_unique<CsvFile>(std::move(file), bare_rows);
}

}  // namespace shardboost::cli
