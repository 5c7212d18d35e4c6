#include "input/libsvm_text.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <functional>
#include <limits>
#include <span>
#include <utility>

#include "input/nearest_double.hpp"

namespace shardboost::cli {
namespace {

constexpr std::string_view query_prefix = "qid:";

/// Takes the next line off the text, and returns it without its comment.
std::string_view take_line(std::string_view& text) {
  const std::string_view line = text.substr(0, text.find('\n'));
  text.remove_prefix(std::min(line.size() + 1, text.size()));
  return line.substr(0, line.find('#'));
}

/// Empty at the end of the line.
std::string_view take_word(std::string_view& line) {
  const auto is_blank = [](char c) { return c == ' ' || c == '\t' || c == '\r'; };
  const auto* const first = std::ranges::find_if_not(line, is_blank);
  const auto* const last = std::find_if(first, line.end(), is_blank);
  line = {last, line.end()};
  return {first, last};
}

bool has_colon(std::string_view word) { return word.find(':') != std::string_view::npos; }

struct Entry {
  std::int32_t index;
  double value;
};

std::optional<Entry> parse_entry(std::string_view word) {
  const std::size_t colon = word.find(':');
  if (colon == std::string_view::npos) return {};
  const auto index = parse_number<std::int32_t>(word.substr(0, colon));
  const auto value = nearest_double(word.substr(colon + 1));
  if (!index || *index < 0 || !value) return {};
  return Entry{*index, *value};
}

std::optional<std::int32_t> repeated_index(std::span<const std::int32_t> indices) {
  if (std::ranges::adjacent_find(indices, std::greater_equal{}) == indices.end()) return {};
  std::vector<std::int32_t> sorted(indices.begin(), indices.end());
  std::ranges::sort(sorted);
  const auto repeat = std::ranges::adjacent_find(sorted);
  return repeat == sorted.end() ? std::nullopt : std::optional(*repeat);
}

/// Adds the row, if the line has one, or returns what is wrong with it.
std::optional<std::string> add_row(std::string_view line, LibsvmBlock& block) {
  std::string_view word = take_word(line);
  if (word.empty()) return {};
  const std::string_view label = has_colon(word) ? "" : std::exchange(word, take_word(line));
  if (!label.empty() && !nearest_double(label)) {
    return fmt::format("the label {} is not a number; a LibSVM row starts with one", quote(label));
  }
  std::string_view query;
  if (word.starts_with(query_prefix)) {
    query = std::exchange(word, take_word(line)).substr(query_prefix.size());
  }

  SparseRows& entries = block.entries;
  for (; !word.empty(); word = take_word(line)) {
    const auto entry = parse_entry(word);
    if (!entry) {
      return fmt::format(
          "{} is not a LibSVM entry; write INDEX:VALUE, such as 7:0.5, with an index from 0 to {}",
          quote(word), std::numeric_limits<std::int32_t>::max());
    }
    entries.indices.push_back(entry->index);
    entries.values.push_back(entry->value);
  }
  if (const auto index =
          repeated_index(std::span(entries.indices).subspan(entries.starts.back()))) {
    return fmt::format("the index {} occurs twice in the row; keep one", *index);
  }
  entries.starts.push_back(std::ssize(entries.indices));
  block.labels.push_back(label);
  block.queries.push_back(query);
  block.row_lines.push_back(block.lines);
  return {};
}

}  // namespace

void SparseRows::append(SparseRows later) {
  if (starts.size() == 1) return std::swap(*this, later);
  const Index before = starts.back();
  for (const Index start : std::span(later.starts).subspan(1)) starts.push_back(before + start);
  indices.insert(indices.end(), later.indices.begin(), later.indices.end());
  values.insert(values.end(), later.values.begin(), later.values.end());
}

LibsvmBlock read_libsvm_block(std::string_view text) {
  LibsvmBlock block;
  for (; !text.empty() && !block.bad_line; ++block.lines) {
    if (auto problem = add_row(take_line(text), block)) {
      block.bad_line = {block.lines, std::move(*problem)};
    }
  }
  return block;
}

bool is_libsvm(std::string_view start) {
  // Rows of a label alone show nothing, so the first word after a label decides.
  while (!start.empty()) {
    std::string_view line = take_line(start);
    std::string_view word = take_word(line);
    if (nearest_double(word)) word = take_word(line);
    if (!word.empty()) return word.starts_with(query_prefix) || parse_entry(word);
  }
  return false;
}

}  // namespace shardboost::cli
