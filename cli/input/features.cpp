#include "input/features.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "data/cells.hpp"
#include "input/categories.hpp"
#include "output/text.hpp"

namespace shardboost::cli {

void match_categories(Column& column, const std::vector<std::string>& known, Console& console) {
  const std::vector<bool> matches = respell(column.categories, known);
  if (matches.empty() || std::ranges::count(matches, true) > 0) return;
  console.warning(
      fmt::format("no value in the column {} is known from training ({}); all count as missing",
                  quote(column.name), quote_some(column.categories)));
}

void UnseenCategories::match(Column& column, Index rows, const std::vector<std::string>& known) {
  if (column.categories.empty()) return;
  const std::vector<bool> matches = respell(column.categories, known);
  if (std::ranges::count(matches, false) == 0) return;
  const Cells cells(column, rows, "column", CellError::Source::data);
  for (Index row = 0; row < rows; ++row) {
    const auto code = cells.at<std::int32_t>(row);
    if (code >= 0 && !matches[code]) ++cells_;
  }
  constexpr std::size_t most_examples = 4;
  for (std::size_t code = 0; code < matches.size() && examples_.size() < most_examples; ++code) {
    const std::string& word = column.categories[code];
    if (!matches[code] && std::ranges::count(examples_, word) == 0) examples_.push_back(word);
  }
}

void UnseenCategories::warn(const std::string& column, Console& console) const {
  if (cells_ == 0) return;
  console.warning(fmt::format(
      "the column {} has {} that the model does not know and takes as missing, such as {}",
      quote(column), counted(cells_, "value"), quote_some(examples_)));
}

void note_remarks(const TableFile& file, Console& console) {
  const std::string remarks = file.remarks();
  if (!remarks.empty()) console.note(fmt::format("{} has {}", file.path(), remarks));
}

void describe(const DataFiles& files, const Table& features, Index rows, Console& console) {
  std::vector<std::string> text_names;
  std::vector<std::string> date_names;
  for (const Column& column : features.columns) {
    if (column.type == ColumnType::category) text_names.push_back(column.name);
    if (column.dates) date_names.push_back(column.name);
  }
  console.timed_note(fmt::format("read {} of {} from {}", counted(rows, "row"),
                                 counted(std::ssize(features.columns), "feature"),
                                 files.description()));
  note_remarks(files.first(), console);
  if (!text_names.empty()) console.note("categorical: " + quote_some(text_names));
  if (!date_names.empty()) console.note("dates: " + quote_some(date_names));
}

}  // namespace shardboost::cli
