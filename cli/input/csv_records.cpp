#include "input/csv_records.hpp"

#include <algorithm>
#include <cstdint>
#include <cstring>

namespace shardboost::cli {
namespace {

constexpr auto npos = std::string_view::npos;

bool is_line_end(char c) { return c == '\n' || c == '\r'; }

std::size_t after_line_end(std::string_view text, std::size_t position) {
  if (position >= text.size()) return text.size();
  return position + (text.substr(position, 2) == "\r\n" ? 2 : 1);
}

/// Line ends and the quote sort below nearly all other bytes, so one test skips those, and for
/// eight at a time: subtracting sets the top bit of a byte that is too small.
std::size_t skip_ordinary(std::string_view text, std::size_t position) {
  constexpr std::uint64_t ones = 0x0101010101010101;
  for (std::uint64_t word = 0; position + sizeof word <= text.size(); position += sizeof word) {
    std::memcpy(&word, &text[position], sizeof word);
    if (((word - ones * ('"' + 1)) & ~word & ones << 7) != 0) break;
  }
  while (position < text.size() && static_cast<unsigned char>(text[position]) > '"') ++position;
  return position;
}

}  // namespace

Record Records::next() {
  Record record{.text = {}, .line = lines_};
  const std::string_view text = rest_;
  std::size_t position = 0;
  while (true) {
    position = skip_ordinary(text, position);
    if (position == text.size() || is_line_end(text[position])) break;
    const bool opens = text[position] == '"' && (position == 0 || text[position - 1] == separator_);
    position = opens ? skip_quoted(position, record) : position + 1;
  }
  record.text = text.substr(0, after_line_end(text, position));
  rest_.remove_prefix(record.text.size());
  ++lines_;
  return record;
}

std::size_t Records::skip_quoted(std::size_t opening, Record& record) {
  const Index first_line = lines_;
  for (std::size_t position = opening + 1; position < rest_.size();) {
    if (is_line_end(rest_[position])) {
      position = after_line_end(rest_, position);
      ++lines_;
    } else if (rest_[position] != '"') {
      ++position;
    } else if (rest_.substr(position, 2) == "\"\"") {
      position += 2;
    } else {
      const std::size_t next = rest_.find_first_not_of(' ', position + 1);
      const bool ends_cell = next == npos || rest_[next] == separator_ || is_line_end(rest_[next]);
      record.open_quote |= lines_ > first_line && !ends_cell;
      return position + 1;
    }
  }
  record.open_quote = true;
  return rest_.size();
}

std::optional<BadLine> find_problem(const Record& record) {
  // With a full block before it, a row still fits Arrow's 31-bit offsets.
  constexpr std::size_t max_record_bytes = 1 << 30;
  if (record.open_quote) {
    return BadLine{record.line, "a quote is not closed; write a quote inside a cell as \"\""};
  }
  if (record.text.size() > max_record_bytes) return BadLine{record.line, "the row is over 1 GiB"};
  return {};
}

bool is_empty(const Record& record, char separator) {
  return std::ranges::all_of(record.text, [&](char c) {
    return c != separator && (c == ' ' || c == '\t' || is_line_end(c));
  });
}

bool is_bare(const Record& record, char separator) {
  return std::ranges::all_of(record.text, [&](char c) {
    return c == separator || c == '"' || c == ' ' || c == '\t' || is_line_end(c);
  });
}

std::size_t first_records(std::string_view text, char separator, std::size_t size) {
  const std::size_t lines = after_line_end(text, text.find_first_of("\r\n", size));
  if (text.substr(0, lines).find('"') == npos) return lines;
  Records records(text, separator);
  while (!records.done() && text.size() - records.rest().size() < lines) records.next();
  return text.size() - records.rest().size();
}

}  // namespace shardboost::cli
