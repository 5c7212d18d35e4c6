#include "data/label_classes.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "data/category_index.hpp"
#include "data/text.hpp"

namespace shardboost {

Classes name_classes(const LabelSurvey& survey, const Column& target) {
  Classes classes;
  std::vector<CategoryCount> spellings;
  for (const auto& [value, rows] : survey.value_rows) {
    if (target.type == ColumnType::category) {
      spellings.push_back({target.categories[static_cast<std::size_t>(value)], rows});
      continue;
    }
    classes.names.push_back(target.type == ColumnType::float32
                                ? number_text(static_cast<float>(value))
                                : number_text(value));
    classes.rows.push_back(rows);
  }
  spellings = merge_categories(spellings);
  std::ranges::sort(spellings, {}, &CategoryCount::name);
  for (const auto& [name, rows] : spellings) {
    classes.names.emplace_back(name);
    classes.rows.push_back(rows);
  }
  return classes;
}

bool counts_up_from(int first, const std::vector<std::string>& names) {
  return std::ranges::all_of(
      names, [&first](const auto& name) { return name == std::to_string(first++); });
}

Objective guess_objective(const std::vector<std::string>& values, Index rows, bool text) {
  if (values.size() == 1 || values.size() == 2) return Objective::logistic;
  const bool class_codes = !values.empty() && rows >= rows_per_guessed_class * std::ssize(values) &&
                           (counts_up_from(0, values) || counts_up_from(1, values));
  return text || class_codes ? Objective::softmax : Objective::squared_error;
}

void check_classes(const Labels& labels, const std::string& title) {
  const auto& classes = labels.classes();
  const Index count = std::ssize(classes);
  if (count == 0 || (count > max_guessed_classes && 2 * count > labels.counted_rows())) {
    throw InputError(fmt::format(
        "{} has {} distinct values in {} rows, too many to be classes; for a quantity, give "
        "numbers and the objective {}, and for an id, choose another target",
        title, count == 0 ? fmt::format("over {}", max_classes) : std::to_string(count),
        labels.counted_rows(), name(Objective::squared_error)));
  }
  if (count == 1) {
    throw InputError(fmt::format(
        "{} has only one class, {}{}; there is nothing to learn without a second", title,
        quote(classes.front()),
        labels.counted_rows() < labels.rows() ? ", in the rows of positive weight" : ""));
  }
  if (count > 2 && labels.objective() == Objective::logistic) {
    throw InputError(fmt::format("{} needs two classes, but {} has {} ({}); use {}",
                                 name(Objective::logistic), title, count, quote_some(classes),
                                 name(Objective::softmax)));
  }
}

}  // namespace shardboost
