#include <algorithm>
#include <utility>

#include "input/arrow_column.hpp"
#include "input/text_file.hpp"

namespace shardboost::cli {
namespace {

/// Its labels and any queries are columns; its features come apart from them, as entries.
class LibsvmFile final : public TextFile {
 public:
  LibsvmFile(FileBytes file, TextWindow body) : TextFile(std::move(file), std::move(body)) {
    std::string_view text = start();
    std::vector<std::string_view> queries;
    for (std::size_t size = 0; queries.empty() && !text.empty(); text.remove_prefix(size)) {
      size = first_lines(text, 0);
      queries = read_libsvm_block(text.substr(0, size)).queries;
    }
    if (!queries.empty() && !queries[0].empty()) names_.emplace_back(libsvm_query);
  }

  [[nodiscard]] const std::vector<std::string>& names() const override { return names_; }
  [[nodiscard]] bool has_header_line() const override { return false; }
  [[nodiscard]] bool is_sparse() const override { return true; }

 private:
  [[nodiscard]] std::size_t first_rows(std::string_view text, std::size_t size) const override {
    return first_lines(text, size);
  }

  [[nodiscard]] std::optional<Index> lines_in(std::string_view text) const override {
    return std::ranges::count(text, '\n');
  }

  static const std::vector<std::string_view>& cells(const LibsvmBlock& block,
                                                    std::size_t position) {
    return position == 0 ? block.labels : block.queries;
  }

  FileContents read_blocks(const Blocks& texts, Index& line, const std::vector<FileColumn>& columns,
                           const std::vector<std::size_t>& kept, ThreadPool& pool) override {
    std::vector<LibsvmBlock> blocks(texts.size());
    FileContents contents{.columns = {columns.size(), std::vector<Piece>(texts.size())},
                          .rows = {path(), "line", {}}};
    pool.run(std::ssize(texts), [&](Index task, int) {
      const LibsvmBlock& block = blocks[task] = read_libsvm_block(texts[task]);
      for (std::size_t k = 0; k < columns.size(); ++k) {
        contents.columns[k][task] =
            parse_cells(cells(block, columns[k].position), columns[k].reading);
      }
    });

    std::vector<arrow::ArrayVector> chunks(kept.size());
    for (LibsvmBlock& block : blocks) {
      if (block.bad_line) fail(line + block.bad_line->line, block.bad_line->problem);
      for (std::size_t row = 0; row < block.row_lines.size(); ++row) {
        if (block.queries[row].empty() == (names_.size() > 1)) {
          fail(line + block.row_lines[row], "some rows have a qid and others not; give all one");
        }
        contents.rows.lines.add(line + block.row_lines[row]);
      }
      for (std::size_t k = 0; k < kept.size(); ++k) {
        chunks[k].push_back(text_array(cells(block, kept[k]), path()));
      }
      contents.entries.append(std::exchange(block.entries, {}));
      line += block.lines;
    }
    for (const arrow::ArrayVector& column : chunks) contents.kept.push_back(text_column(column));
    return contents;
  }

  std::vector<std::string> names_ = {std::string(libsvm_label)};
};

}  // namespace

std::unique_ptr<TableFile> open_libsvm(FileBytes file, TextWindow body) {
  return std::make_unique<LibsvmFile>(std::move(file), std::move(body));
}

}  // namespace shardboost::cli
