#include <fmt/format.h>

#include <algorithm>
#include <utility>

#include "input/arrow_column.hpp"
#include "input/column_kind.hpp"
#include "input/csv_block.hpp"
#include "input/csv_sample.hpp"
#include "input/text_file.hpp"
#include "input/totals_row.hpp"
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

/// `1.234`, but not `0.234`, `1.23` or `1234.567`.
bool may_be_thousands(std::string_view cell) {
  if (cell.starts_with('-')) cell.remove_prefix(1);
  const std::size_t point = cell.find('.');
  return point >= 1 && point <= 3 && cell.size() == point + 4 && cell.front() != '0' &&
         parse_cell(cell).kind == CellKind::number;
}

bool left_unread(const Piece& piece, Notation known) {
  return (known.mark == DecimalMark::unknown && piece.census[CellKind::local_number].count > 0) ||
         (known.order == DateOrder::unknown && piece.census[CellKind::local_date].count > 0);
}

bool any_unread(const std::vector<CsvBlock>& blocks, Notation known) {
  return std::ranges::any_of(blocks, [&](const CsvBlock& block) {
    return std::ranges::any_of(block.columns,
                               [&](const Piece& piece) { return left_unread(piece, known); });
  });
}

/// The notation that blocks show, from their cells that `known` left unread.
Notation notation_of(const std::vector<CsvBlock>& blocks, Notation known) {
  NotationVotes votes;
  for (const CsvBlock& block : blocks) {
    for (const Piece& piece : block.columns) {
      if (left_unread(piece, known)) votes.add(piece);
    }
  }
  return votes.settle(known);
}

/// The same from all cells of a block that was read as words.
Notation notation_of_words(const CsvBlock& block, Notation known) {
  NotationVotes votes;
  for (const Piece& piece : block.columns) votes.add(piece);
  return votes.settle(known);
}

/// The columns that may hold numbers or dates, to be read as words.
std::vector<FileColumn> values_as_words(std::vector<FileColumn> columns) {
  std::erase_if(columns, [](FileColumn column) { return column.reading == Reading::text; });
  for (FileColumn& column : columns) column.reading = Reading::text;
  return columns;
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
    layout_.notation = notation_of_words(block, given);
    rows_estimate_ = block.row_lines.rows() * (std::ssize(bytes()) / (std::ssize(rows) + 1));
  }

  FileContents read_blocks(const Blocks& texts, Index& line, const std::vector<FileColumn>& columns,
                           const std::vector<std::size_t>& kept, ThreadPool& pool) override {
    std::vector<CsvBlock> blocks(texts.size());
    // A notation that shows only past the first rows costs a second pass.
    Notation shown = layout_.notation;
    std::optional<BadLine> doubt;
    do {
      layout_.notation = shown;
      pool.run(std::ssize(texts), [&](Index task, int) {
        const auto block = static_cast<std::size_t>(task);
        blocks[block] = read_csv_block(texts[block], layout_, columns, kept);
      });
      shown = notation_of(blocks, shown);
      if (shown != layout_.notation) continue;
      doubt = settle_points(texts, blocks, line, values_as_words(columns));
      const bool open = doubt || any_unread(blocks, layout_.notation);
      shown = open ? notation_of_all_rows(values_as_words(columns)) : layout_.notation;
    } while (shown != layout_.notation);
    if (doubt && layout_.separator == ';') fail(doubt->line, doubt->problem);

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

  /// A point may mark thousands: where semicolons separate, or if another process has a cell that
  /// says so. Returns a cell that was read as a decimal although none shows it to be one.
  std::optional<BadLine> settle_points(const Blocks& texts, const std::vector<CsvBlock>& blocks,
                                       Index line, const std::vector<FileColumn>& columns) {
    const bool others_may_say = is_divided() && !searched_all_rows_;
    if (layout_.notation.mark != DecimalMark::unknown ||
        (layout_.separator != ';' && !others_may_say))
      return {};
    std::optional<BadLine> doubt;
    for (std::size_t k = 0; k < texts.size(); line += blocks[k++].lines) {
      if (blocks[k].bad_line) return {};
      if (texts[k].find('.') == std::string_view::npos) continue;
      const CsvBlock block = read_csv_block(texts[k], layout_, columns, {});
      if (notation_of_words(block, {}).mark == DecimalMark::point) {
        layout_.notation.mark = DecimalMark::point;
        return {};
      }
      if (!doubt) doubt = first_pointed_thousands(block, columns, line);
    }
    return doubt;
  }

  /// The cell that decides may be in another process's part of the file.
  Notation notation_of_all_rows(const std::vector<FileColumn>& columns) {
    for (const std::string_view text : searched_all_rows_ ? Blocks() : blocks_of_all()) {
      const Notation shown =
          notation_of_words(read_csv_block(text, layout_, columns, {}), layout_.notation);
      if (shown != layout_.notation) return shown;
    }
    searched_all_rows_ = true;
    return layout_.notation;
  }

  /// The block starts at `line`, and has its columns as words.
  [[nodiscard]] std::optional<BadLine> first_pointed_thousands(
      const CsvBlock& block, const std::vector<FileColumn>& columns, Index line) const {
    for (std::size_t k = 0; k < block.columns.size(); ++k) {
      const auto& [codes, words] = std::get<Words>(block.columns[k].values);
      const auto cell = std::ranges::find_if(words, may_be_thousands);
      if (cell == words.end() || !resembles_numbers(words)) continue;
      const Index row = std::ranges::find(codes, cell - words.begin()) - codes.begin();
      return BadLine{
          line + block.row_lines.line(row),
          fmt::format("the point of {} in the column {} may mark decimals or thousands; give "
                      "--decimal-mark point or --decimal-mark comma",
                      quote(*cell), quote(names()[columns[k].position]))};
    }
    return {};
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
    if (!ends_file || last.cells.empty()) return;
    const bool named = starts_as_totals(last.cells[0]);
    // Prediction keeps every row, and no row there changes another's result.
    if (layout_.bare_rows == BareRows::skip && ends_in_totals(contents.columns, named)) {
      fail(odd.last_line,
           "the last row holds the totals of the others; delete it or, if it is data, move it up");
    }
    if (named) {
      contents.warnings.push_back(
          at_line(path(), odd.last_line, "the last row looks like totals, but is read as data"));
    }
  }

  CsvLayout layout_;
  bool has_title_ = false;
  bool searched_all_rows_ = false;
  Index rows_estimate_ = 0;
  OddRows odd_rows_;
};

}  // namespace

std::unique_ptr<TableFile> open_csv(FileBytes file, TextWindow body, const Opening& opening) {
  return std::make_unique<CsvFile>(std::move(file), std::move(body), opening);
}

}  // namespace shardboost::cli
