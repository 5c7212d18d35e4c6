#include "input/text_file.hpp"

#include <algorithm>

namespace shardboost::cli {
namespace {

constexpr std::size_t min_block_bytes = 1 << 20;
/// Keeps the pieces of a wide table hundreds of rows long.
constexpr std::size_t block_bytes_per_column = 4 << 10;
constexpr std::size_t max_block_bytes = 256 << 20;

/// A row of a batch that is longer than this is taken for a quote that was left open.
constexpr std::size_t longest_batch_row = 64 << 20;

/// `cut` moves each end of the portion to the end of a row.
template <class Cut>
std::string_view portion_of(std::string_view text, Portion portion, Cut cut) {
  const Range bytes = portion.among(std::ssize(text));
  const auto end_near = [&](Index byte) {
    return byte == 0 || byte == std::ssize(text) ? static_cast<std::size_t>(byte) : cut(text, byte);
  };
  const std::size_t begin = end_near(bytes.begin);
  return text.substr(begin, end_near(bytes.end) - begin);
}

}  // namespace

std::optional<Index> TextFile::count_lines(Portion portion) {
  if (stream()) return {};
  return lines_in(portion_of(body_.rest(), portion, first_lines));
}

void TextFile::keep_only(const FilePart& part, Pace pace) {
  if (part.portion.begin == part.portion.end) return body_.end_at(0);
  if (stream() && pace == Pace::batches) {
    if (part.portion.begin > 0) body_.end_at(0);
    return;
  }
  // With no sure count, the rows are walked from the file's start.
  const std::string_view text = body_.rest();
  const std::string_view own =
      portion_of(text, part.portion, [&](std::string_view all, Index size) {
        return part.lines_before ? first_lines(all, size) : first_rows(all, size);
      });
  const std::string_view before = text.substr(0, own.data() - text.data());
  skip(before.size(), part.lines_before ? *part.lines_before : lines_in(before).value_or(0));
  body_.end_at(own.size());
  divided_rows_ = text;
  ends_file_ = before.size() + own.size() == text.size();
}

FileContents TextFile::read(const std::vector<FileColumn>& columns, ThreadPool& pool) {
  Index line = body_line_;
  FileContents contents = read_blocks(split(body_.rest(), block_bytes()), line, columns, {}, pool);
  finish(contents, ends_file_);
  return contents;
}

FileContents TextFile::read_batch(const std::vector<FileColumn>& columns,
                                  const std::vector<std::size_t>& kept, ThreadPool& pool) {
  release_pages();
  const std::size_t block = std::min(block_bytes(), batch_bytes / pool.size());
  for (std::size_t size = batch_bytes + block / 2; size < 2 * longest_batch_row; size *= 2) {
    const std::string_view text = body_.front(size);
    const bool last = body_.ends_with(text);
    Blocks texts = split(text, block);
    if (!last) texts.pop_back();  // It may end in the middle of a row.
    if (texts.empty() && !last) continue;
    FileContents contents = read_blocks(texts, body_line_, columns, kept, pool);
    for (const std::string_view done : texts) body_.drop(done.size());
    contents.last = last;
    if (last) finish(contents, ends_file_);
    return contents;
  }
  fail(body_line_,
       "a row here or soon after is over 64 MiB; close any quote that is left open in it");
}

std::size_t TextFile::first_lines(std::string_view text, std::size_t size) {
  const std::size_t feed = text.find('\n', size);
  return feed == std::string_view::npos ? text.size() : feed + 1;
}

TextFile::Blocks TextFile::split(std::string_view text, std::size_t size) const {
  Blocks blocks;
  while (!text.empty()) {
    text.remove_prefix(blocks.emplace_back(text.substr(0, first_rows(text, size))).size());
  }
  return blocks;
}

void TextFile::skip(std::size_t size, Index lines) {
  body_.drop(size);
  body_line_ += lines;
}

void TextFile::fail(Index line, std::string_view problem) const {
  throw InputError(at_line(path(), line, problem));
}

std::size_t TextFile::block_bytes() const {
  return std::clamp(names().size() * block_bytes_per_column, min_block_bytes, max_block_bytes);
}

}  // namespace shardboost::cli
