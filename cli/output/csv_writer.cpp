#include <arrow/array/array_binary.h>
#include <arrow/chunked_array.h>
#include <fmt/compile.h>
#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <iterator>

#include "input/arrow_column.hpp"
#include "input/cell.hpp"
#include "output/result_writer.hpp"
#include "output/text.hpp"

namespace shardboost::cli {
namespace {

/// Signed numbers and a lone sign are harmless, and common as labels.
bool is_formula(std::string_view text) {
  const std::string_view start =
      text.substr(std::min(text.find_first_not_of(" \t\r\n"), text.size()));
  return start.size() > 1 && start.find_first_of("=+-@") == 0 &&
         parse_cell(start).kind != CellKind::number;
}

/// Ids such as `-a7x`, `+44 20` and `@ann` must come out as they went in, and can run nothing.
bool is_live_formula(std::string_view text) {
  return is_formula(text) && (text[text.find_first_of("=+-@")] == '=' ||
                              text.find_first_of("(|!") != std::string_view::npos);
}

void append_text(std::string_view text, bool as_formula, fmt::memory_buffer& line) {
  // Some spreadsheets also split at semicolons and tabs.
  const bool quoted = std::ranges::any_of(text, [](char c) {
    return c == ',' || c == ';' || c == '\t' || c == '"' || c == '\r' || c == '\n';
  });
  if (quoted) line.push_back('"');
  if (as_formula) line.push_back('\'');
  for (const char c : text) {
    if (c == '"') line.push_back(c);
    line.push_back(c);
  }
  if (quoted) line.push_back('"');
}

class CsvWriter final : public ResultWriter {
 public:
  CsvWriter(Sink sink, ThreadPool& pool, CsvStyle style)
      : sink_(sink), pool_(pool), style_(style), blocks_(pool.size()) {}

  void write(const ResultColumns& results) override {
    if (!std::exchange(started_, true) && !style_.continues) write_header(results);
    const std::vector<Cells> columns = prepare(results);
    constexpr Index values_per_block = 1 << 15;
    const Index block_rows = std::min(divide_up(values_per_block, std::ssize(columns)),
                                      divide_up(results.rows(), pool_.size()));
    for (Index first = 0; first < results.rows(); first += block_rows * pool_.size()) {
      pool_.run(pool_.size(), [&](Index block, int) {
        fmt::memory_buffer& text = blocks_[block];
        text.clear();
        const Index begin = first + block * block_rows;
        for (Index row = begin; row < std::min(begin + block_rows, results.rows()); ++row) {
          append_line(columns, row, text);
        }
      });
      for (const fmt::memory_buffer& text : blocks_) sink_({text.data(), text.size()});
    }
  }

  void append(std::string_view block) override { sink_(block); }

  void finish() override {
    if (marked_cell_.empty() || style_.console == nullptr) return;
    style_.console->warning(
        fmt::format("kept cells that a spreadsheet would run as formulas, such as {}, are written "
                    "with a ' before them; write Parquet to keep them as they are",
                    quote(marked_cell_)));
  }

 private:
  struct WrittenLabels {
    Strided<std::int32_t> codes;
    std::vector<std::string> texts;
  };
  using Cells = std::variant<Strided<double>, Strided<std::int32_t>, WrittenLabels, ColumnText>;

  [[nodiscard]] std::string written(const std::string& name) const {
    fmt::memory_buffer text;
    append_text(style_.printable ? printable(name) : name, is_formula(name), text);
    return fmt::to_string(text);
  }

  void write_header(const ResultColumns& results) const {
    std::vector<std::string> names = results.distinct_names();
    for (std::string& name : names) name = written(name);
    sink_(fmt::format("{}\n", fmt::join(names, ",")));
  }

  std::vector<Cells> prepare(const ResultColumns& results) {
    std::vector<Cells> columns;
    for (const ResultColumn& column : results.columns()) {
      std::visit([&](const auto& cells) { columns.emplace_back(prepare(cells, column.name)); },
                 column.cells);
    }
    return columns;
  }

  template <class T>
  static Strided<T> prepare(Strided<T> numbers, const std::string& /*name*/) {
    return numbers;
  }

  [[nodiscard]] WrittenLabels prepare(const Labels& labels, const std::string& /*name*/) const {
    WrittenLabels cells{labels.codes, {}};
    for (const std::string& label : *labels.classes) cells.texts.push_back(written(label));
    return cells;
  }

  ColumnText prepare(const std::shared_ptr<arrow::ChunkedArray>& kept, const std::string& name) {
    const auto refuse = [&] {
      return InputError(fmt::format("the kept column {}, of type {}, is not text; write Parquet",
                                    quote(name), kept->type()->ToString()));
    };
    if (!is_learnable(*kept->type())) throw refuse();
    ColumnText text(*kept, name);
    for (const std::string_view cell : text.cells()) {
      if (!is_utf8(cell)) throw refuse();
      if (marked_cell_.empty() && is_live_formula(cell)) marked_cell_ = cell;
    }
    return text;
  }

  void append_line(const std::vector<Cells>& columns, Index row, fmt::memory_buffer& line) const {
    for (const Cells& column : columns) {
      std::visit([&](const auto& cells) { append(cells, row, line); }, column);
      line.push_back(',');
    }
    line[line.size() - 1] = '\n';
  }

  static void append(Strided<double> numbers, Index row, fmt::memory_buffer& line) {
    if (!std::isnan(numbers[row]))
      fmt::format_to(fmt::appender(line), FMT_COMPILE("{}"), numbers[row]);
  }
  static void append(Strided<std::int32_t> counts, Index row, fmt::memory_buffer& line) {
    if (counts[row] >= 0) line.append(fmt::format_int(counts[row]).str());
  }
  static void append(const WrittenLabels& labels, Index row, fmt::memory_buffer& line) {
    if (labels.codes[row] >= 0) line.append(labels.texts[labels.codes[row]]);
  }
  void append(const ColumnText& kept, Index row, fmt::memory_buffer& line) const {
    const std::string_view cell = kept.cells()[row];
    if (style_.printable) return append_text(printable(cell), is_live_formula(cell), line);
    append_text(cell, !marked_cell_.empty() && is_live_formula(cell), line);
  }

  Sink sink_;
  ThreadPool& pool_;
  CsvStyle style_;
  std::vector<fmt::memory_buffer> blocks_;
  bool started_ = false;
  /// The first kept cell that had to be marked as text.
  std::string marked_cell_;
};

}  // namespace

std::unique_ptr<ResultWriter> make_csv_writer(Sink sink, ThreadPool& pool, CsvStyle style) {
  return std::make_unique<CsvWriter>(sink, pool, style);
}

void warn_of_formulas(const std::vector<std::string>& classes, Console& console) {
  std::vector<std::string> formulas;
  std::ranges::copy_if(classes, std::back_inserter(formulas), is_formula);
  if (formulas.empty()) return;
  console.warning(fmt::format(
      "labels that a spreadsheet would run as formulas are written with a ' before them: {}",
      quote_some(formulas)));
}

}  // namespace shardboost::cli
