#pragma once

#include <cstddef>
#include <optional>
#include <string>
#include <string_view>

#include "input/bad_line.hpp"

namespace shardboost::cli {

/// One row of CSV text: a line, or several if a quoted cell has line breaks.
struct Record {
  /// With its line end.
  std::string_view text;
  /// Counted from 0.
  Index line = 0;
  /// A quote runs over the line end and is not closed at the end of a cell.
  bool open_quote = false;
};

/// Walks the records of CSV text. Arrow splits them into cells, but it counts no lines, and lets an
/// unclosed quote swallow rows without a word.
class Records {
 public:
  Records(std::string_view text, char separator) : rest_(text), separator_(separator) {}

  [[nodiscard]] bool done() const { return rest_.empty(); }
  Record next();

  [[nodiscard]] std::string_view rest() const { return rest_; }
  /// The lines walked so far.
  [[nodiscard]] Index lines() const { return lines_; }

 private:
  /// Returns the position after the closing quote.
  std::size_t skip_quoted(std::size_t opening, Record& record);

  std::string_view rest_;
  char separator_;
  Index lines_ = 0;
};

/// Why a record cannot be split into cells, if it cannot.
std::optional<BadLine> find_problem(const Record& record);

/// Whether a record has only spaces.
bool is_empty(const Record& record, char separator);
/// Whether a record has only spaces, separators and quotes.
bool is_bare(const Record& record, char separator);

/// The bytes of the fewest records that take about `size` or more.
std::size_t first_records(std::string_view text, char separator, std::size_t size);

}  // namespace shardboost::cli
