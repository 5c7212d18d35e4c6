#include <fmt/format.h>

#include <algorithm>
#include <utility>

#include "input/arrow_column.hpp"
#include "input/csv_block.hpp"
#include "input/csv_sample.hpp"
#include "input/text_file.hpp"
#include "output/text.hpp"

namespace shardboost::cli {
namespace {

/// How much of a file's start is searched for cells that show its notation.
constexpr std::size_t notation_sample_bytes = 64 << 10;

/// What is warned of once all rows are read.
struct OddRows {
  Index bare_rows = 0;
  Index first_bare_line = 0;
  std::string last_row;
  Index last_line = 0;
};

/// The notation that blocks show, from their cells that `known` left unread.
Notation notation_of(const std::vector<CsvBlock>& blocks, Notation known) {
  NotationVotes votes;
  for (const CsvBlock& block : blocks) {
    for (const Piece& piece : block.columns) {
      if ((known.mark == DecimalMark::unknown && piece.census[CellKind::local_number].count > 0) ||
          (known.order == DateOrder::unknown && piece.census[CellKind::local_date].count > 0)) {
        votes.add(piece);
      }
    }
  }
  return votes.settle(known);
}

class CsvFile final : public TextFile {
 public:
  CsvFile(FileBytes file, TextWindow body, const Opening& opening)
      : TextFile(std::move(file), std::move(body)), layout_{path(), opening.bare_rows} {
    const std::string_view text = start();
    Sample sample = best_sample(text, path());
    if (sample.records.empty()) throw InputError(fmt::format("{}: the file is empty", path()));
    has_title_ = sample.drop_title();
    layout_.separator = sample.separator;
    layout_.names = sample.cells[0];
    layout_.header_line = sample.records[0].line + 1;
    check_sample(sample);
    pointed_thousands_ = sample.columns_of_pointed_thousands();

    Records walk(text, layout_.separator);
    while (walk.lines() < layout_.header_line) walk.next();
    skip(text.size() - walk.rest().size(), walk.lines());
    study_first_rows(walk.rest(), opening.notation);
  }

  [[nodiscard]] const std::vector<std::string>& names() const override { return layout_.names; }
  [[nodiscard]] bool has_header_line() const override { return true; }
  [[nodiscard]] Index rows_estimate() const override { return rows_estimate_; }

  [[nodiscard]] std::string remarks() const override {
    std::vector<std::string> parts;
    if (has_title_) parts.push_back(fmt::format("the header on line {}", layout_.header_line));
    if (layout_.notation.mark == DecimalMark::comma) parts.emplace_back("decimal commas");
    if (layout_.notation.order != DateOrder::unknown) {
      parts.emplace_back(layout_.notation.order == DateOrder::day_first ? "days before months"
                                                                        : "months before days");
    }
    return fmt::format("{}", fmt::join(parts, ", "));
  }

 private:
  [[nodiscard]] std::size_t first_rows(std::string_view text, std::size_t size) const override {
    return first_records(text, layout_.separator, size);
  }

  [[nodiscard]] std::optional<Index> lines_in(std::string_view text) const override {
    Records walk(text, layout_.separator);
    while (!walk.done()) {
      if (walk.next().open_quote) return {};
    }
    return walk.lines();
  }

  void study_first_rows(std::string_view rows, Notation given) {
    rows = rows.substr(0, first_rows(rows, notation_sample_bytes));
    std::vector<FileColumn> all(names().size(), {.reading = Reading::text});
    for (std::size_t position = 0; position < all.size(); ++position) {
      all[position].position = position;
    }
    const CsvBlock block = read_csv_block(rows, layout_, all, {});
    NotationVotes votes;
    for (const Piece& piece : block.columns) votes.add(piece);
    layout_.notation = votes.settle(given);
    rows_estimate_ = block.row_lines.rows() * (std::ssize(bytes()) / (std::ssize(rows) + 1));
  }

  FileContents read_blocks(const Blocks& texts, Index& line, const std::vector<FileColumn>& columns,
                           const std::vector<std::size_t>& kept, ThreadPool& pool) override {
    std::vector<CsvBlock> blocks(texts.size());
    // A notation that shows only past the first rows costs a second pass.
    Notation shown = layout_.notation;
    do {
      layout_.notation = shown;
      pool.run(std::ssize(texts), [&](Index task, int) {
        const auto block = static_cast<std::size_t>(task);
        blocks[block] = read_csv_block(texts[block], layout_, columns, kept);
      });
      shown = notation_of(blocks, shown);
    } while (shown != layout_.notation);
    refuse_pointed_thousands(columns);

    FileContents contents{.columns = std::vector<std::vector<Piece>>(columns.size()),
                          .rows = {path(), "line", {}}};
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
    for (const arrow::ArrayVector& column : chunks) contents.kept.push_back(text_column(column));
    return contents;
  }

  /// A header that was not found is better reported now than as a missing column later.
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

  void refuse_pointed_thousands(const std::vector<FileColumn>& columns) const {
    if (layout_.notation.mark != DecimalMark::unknown) return;
    for (const auto& [position, reading] : columns) {
      const std::optional<BadLine>& cell = pointed_thousands_[position];
      if (cell && reading != Reading::text) fail(cell->line + 1, cell->problem);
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

  void finish(FileContents& contents, bool ends_file) override {
    const OddRows odd = std::exchange(odd_rows_, {});
    if (odd.bare_rows > 0) {
      contents.warnings.push_back(at_line(
          path(), odd.first_bare_line,
          fmt::format("the row has no values, but counts as a row ({} in all)", odd.bare_rows)));
    }
    const Sample last(odd.last_row, layout_.separator, path());
    if (ends_file && !last.cells.empty() && starts_as_totals(last.cells[0])) {
      contents.warnings.push_back(
          at_line(path(), odd.last_line, "the last row looks like totals, but is read as data"));
    }
  }

  static bool starts_as_totals(const std::vector<std::string>& cells) {
    const auto first = std::ranges::find_if_not(cells, &std::string::empty);
    const std::string word = first == cells.end() ? "" : lower_case(*first);
    return word.ends_with("total") || word.starts_with("total");
  }

  CsvLayout layout_;
  bool has_title_ = false;
  Index rows_estimate_ = 0;
  std::vector<std::optional<BadLine>> pointed_thousands_;
  OddRows odd_rows_;
};

}  // namespace

std::unique_ptr<TableFile> open_csv(FileBytes file, TextWindow body, const Opening& opening) {
  return std::make_unique<CsvFile>(std::move(file), std::move(body), opening);
}

}  // namespace shardboost::cli
