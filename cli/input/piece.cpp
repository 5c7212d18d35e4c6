#include "input/piece.hpp"

#include <algorithm>
#include <unordered_map>
#include <utility>

namespace shardboost::cli {
namespace {

using Cells = std::span<const std::string_view>;

/// Numbers words in the order in which they first come. The words must outlive it.
class Dictionary {
 public:
  explicit Dictionary(std::vector<std::string>& words) : words_(words) {}

  std::int32_t code(std::string_view word) {
    const auto [entry, added] = codes_.try_emplace(word, static_cast<std::int32_t>(words_.size()));
    if (added) words_.emplace_back(word);
    return entry->second;
  }

 private:
  std::vector<std::string>& words_;
  std::unordered_map<std::string_view, std::int32_t> codes_;
};

/// Each distinct word is classified once.
template <class Classify>
Piece encode_words(Cells cells, Classify classify) {
  Words words;
  Census census;
  Dictionary dictionary(words.dictionary);
  std::vector<CellKind> kinds;
  words.codes.resize(cells.size(), -1);
  for (std::size_t row = 0; row < cells.size(); ++row) {
    if (cells[row].empty()) continue;
    words.codes[row] = dictionary.code(cells[row]);
    const auto code = static_cast<std::size_t>(words.codes[row]);
    if (code == kinds.size()) kinds.push_back(classify(cells[row]));
    census.add(kinds[code], static_cast<Index>(row), cells[row]);
  }
  return {std::move(words), std::move(census)};
}

std::size_t total_rows(const std::vector<Piece>& pieces) {
  Index rows = 0;
  for (const Piece& piece : pieces) rows += piece.rows();
  return static_cast<std::size_t>(rows);
}

template <class Number>
std::vector<Number> concatenate(std::vector<Piece>& pieces) {
  std::vector<Number> column;
  column.reserve(total_rows(pieces));
  for (Piece& piece : pieces) {
    if (const auto* same = std::get_if<std::vector<Number>>(&piece.values)) {
      column.insert(column.end(), same->begin(), same->end());
    } else if (const auto* floats = std::get_if<std::vector<float>>(&piece.values)) {
      column.insert(column.end(), floats->begin(), floats->end());
    } else {
      column.insert(column.end(), static_cast<std::size_t>(piece.rows()),
                    std::numeric_limits<Number>::quiet_NaN());
    }
    piece = {};
  }
  return column;
}

}  // namespace

void Census::append(const Census& later, Index first_row) {
  rounded = rounded || later.rounded;
  for (std::size_t kind = 0; kind < cell_kinds; ++kind) {
    const Tally& tally = later.tallies_[kind];
    if (tally.count == 0) continue;
    add(static_cast<CellKind>(kind), first_row + tally.first_row, tally.first_text, tally.count);
  }
}

Index Piece::rows() const {
  if (const auto* words = std::get_if<Words>(&values)) return std::ssize(words->codes);
  if (const auto* floats = std::get_if<std::vector<float>>(&values)) return std::ssize(*floats);
  return std::ssize(std::get<std::vector<double>>(values));
}

bool NumberCells::add(std::string_view text, Reading reading, Notation notation) {
  const Cell cell = parse_cell(text, notation);
  if (!has_value(cell.kind)) return false;
  if (cell.kind == CellKind::boolean && reading == Reading::label) return false;
  add(cell, text);
  return true;
}

Piece parse_cells(Cells cells, Reading reading, Notation notation) {
  if (reading == Reading::text) return collect_words(cells);
  NumberCells numbers;
  numbers.values.reserve(cells.size());
  if (std::ranges::all_of(
          cells, [&](std::string_view text) { return numbers.add(text, reading, notation); })) {
    return {std::move(numbers.values), std::move(numbers.census)};
  }
  return encode_words(cells,
                      [&](std::string_view word) { return parse_cell(word, notation).kind; });
}

Piece collect_words(Cells cells) {
  return encode_words(cells, [](std::string_view word) {
    return is_utf8(word) ? CellKind::word : CellKind::not_utf8;
  });
}

Values join_numbers(std::vector<Piece> pieces) {
  if (pieces.size() == 1 && !pieces[0].is_text()) return std::move(pieces[0].values);
  const bool any_double = std::ranges::any_of(pieces, [](const Piece& piece) {
    return std::holds_alternative<std::vector<double>>(piece.values);
  });
  if (any_double) return concatenate<double>(pieces);
  return concatenate<float>(pieces);
}

Words join_words(const std::vector<Piece>& pieces) {
  Words column;
  Dictionary dictionary(column.dictionary);
  column.codes.reserve(total_rows(pieces));
  std::vector<std::int32_t> new_codes;
  for (const Piece& piece : pieces) {
    const auto& words = std::get<Words>(piece.values);
    new_codes.clear();
    for (const std::string& word : words.dictionary) new_codes.push_back(dictionary.code(word));
    for (const std::int32_t code : words.codes) {
      column.codes.push_back(code < 0 ? -1 : new_codes[static_cast<std::size_t>(code)]);
    }
  }
  return column;
}

}  // namespace shardboost::cli
