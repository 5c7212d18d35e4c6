#include "input/features.hpp"

#include <fmt/core.h>

#include "input/categories.hpp"
#include "output/text.hpp"

namespace shardboost::cli {

void match_categories(Column& column, const std::vector<std::string>& known, Console& console) {
  if (column.categories.empty() || respell(column.categories, known)) return;
  warn_of_unknown(column.name, column.categories, console);
}

void warn_of_unknown(const std::string& column, const std::vector<std::string>& values,
                     Console& console) {
  console.warning(
      fmt::format("no value in the column {} is known from training ({}); all count as missing",
                  quote(column), quote_some(values)));
}

void describe(const DataFiles& files, const Table& features, Console& console) {
  std::vector<std::string> text_names;
  for (const Column& column : features.columns) {
    if (column.type == ColumnType::category) text_names.push_back(column.name);
  }
  console.timed_note(fmt::format("read {} of {} from {}", counted(features.rows, "row"),
                                 counted(std::ssize(features.columns), "feature"),
                                 files.description()));
  if (!text_names.empty()) console.note("categorical: " + quote_some(text_names));
}

}  // namespace shardboost::cli
