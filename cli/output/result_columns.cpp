#include "output/result_columns.hpp"

#include <algorithm>
#include <cmath>
#include <unordered_set>

#include "data/text.hpp"

namespace shardboost::cli {

std::vector<std::string> Meaning::output_names(Index outputs) const {
  if (outputs == 1) return {""};
  if (std::ssize(classes) == outputs) return classes;
  std::vector<std::string> names;
  names.reserve(outputs);
  for (Index k = 0; k < outputs; ++k) {
    names.push_back(std::ssize(quantiles) == outputs ? number_text(quantiles[k])
                                                     : std::to_string(k));
  }
  return names;
}

void ResultColumns::add_predictions(const double* values, Index outputs, const Meaning& meaning) {
  const auto output = [&](Index k) {
    return Strided<double>{rows_ > 0 ? values + k : values, outputs};
  };
  if (meaning.raw || meaning.classes.empty()) {
    const std::vector<std::string> names = meaning.output_names(outputs);
    const std::string word = meaning.raw ? "margin" : "prediction";
    for (Index k = 0; k < outputs; ++k)
      add({outputs == 1 ? word : word + '_' + names[k], output(k)});
    return;
  }

  std::vector<Strided<double>> probabilities;
  if (outputs == 1) {
    first_class_.resize(rows_);
    std::transform(values, values + rows_, first_class_.begin(), [](double p) { return 1 - p; });
    probabilities.push_back({first_class_.data(), 1});
  }
  for (Index k = 0; k < outputs; ++k) probabilities.push_back(output(k));
  likeliest_.resize(rows_);
  for (Index row = 0; row < rows_; ++row) {
    const auto best = std::ranges::max_element(
        probabilities, {}, [row](const Strided<double>& column) { return column[row]; });
    likeliest_[row] =
        std::isnan((*best)[row]) ? -1 : static_cast<std::int32_t>(best - probabilities.begin());
  }
  add({"prediction", Labels{{likeliest_.data(), 1}, &meaning.classes, meaning.numeric_classes}});
  for (std::size_t k = 0; k < probabilities.size(); ++k) {
    add({"probability_" + meaning.classes[k], probabilities[k]});
  }
}

std::vector<std::string> ResultColumns::distinct_names() const {
  std::unordered_set<std::string> taken;
  std::vector<std::string> names;
  for (const ResultColumn& column : columns_) {
    std::string& name = names.emplace_back(column.name);
    while (!taken.insert(name).second) name += '_';
  }
  return names;
}

}  // namespace shardboost::cli
