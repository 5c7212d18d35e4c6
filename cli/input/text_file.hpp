#pragma once

#include "input/bad_line.hpp"
#include "input/table_file.hpp"
#include "input/text_window.hpp"

namespace shardboost::cli {

/// A file of lines, which is cut into blocks that are read side by side.
class TextFile : public TableFile {
 public:
  /// `body` is the file's text.
  TextFile(FileBytes file, TextWindow body) : TableFile(std::move(file)), body_(std::move(body)) {}

  std::optional<Index> count_lines(Portion portion) final;
  void keep_only(const FilePart& part, Pace pace) final;
  FileContents read(const std::vector<FileColumn>& columns, ThreadPool& pool) final;
  FileContents read_batch(const std::vector<FileColumn>& columns,
                          const std::vector<std::size_t>& kept, ThreadPool& pool) final;

 protected:
  using Blocks = std::vector<std::string_view>;

  /// Whole lines from the start of what is left, enough to tell the file's layout.
  std::string_view start() { return body_.front_lines(batch_bytes); }
  /// The bytes up to the first line feed past `size`, or all.
  static std::size_t first_lines(std::string_view text, std::size_t size);
  [[nodiscard]] bool is_divided() const { return !divided_rows_.empty(); }
  /// All rows of a file that processes divide; none if this one reads it whole, or reads nothing.
  [[nodiscard]] Blocks blocks_of_all() const { return split(divided_rows_, block_bytes()); }
  /// Passes over what comes before the rows.
  void skip(std::size_t size, Index lines);
  [[noreturn]] void fail(Index line, std::string_view problem) const;

 private:
  /// The bytes up to the first end of a row past `size`, or all.
  [[nodiscard]] virtual std::size_t first_rows(std::string_view text, std::size_t size) const = 0;
  /// Nothing if the text ends in the middle of a row.
  [[nodiscard]] virtual std::optional<Index> lines_in(std::string_view text) const = 0;
  /// The blocks start at `line`, which is moved past them.
  virtual FileContents read_blocks(const Blocks& texts, Index& line,
                                   const std::vector<FileColumn>& columns,
                                   const std::vector<std::size_t>& kept, ThreadPool& pool) = 0;
  /// Adds warnings, once the last row that is to be read is read.
  virtual void finish(FileContents& /*contents*/, bool /*ends_file*/) {}

  [[nodiscard]] std::size_t block_bytes() const;
  [[nodiscard]] Blocks split(std::string_view text, std::size_t size) const;

  TextWindow body_;
  std::string_view divided_rows_;
  Index body_line_ = 1;
  bool ends_file_ = true;
};

std::unique_ptr<TableFile> open_csv(FileBytes file, TextWindow body, const Opening& opening);
std::unique_ptr<TableFile> open_libsvm(FileBytes file, TextWindow body);

}  // namespace shardboost::cli
