#pragma once

#include <string>
#include <vector>

#include "data/label_survey.hpp"
#include "data/labels.hpp"

/// Whether a target holds classes, and which.
namespace shardboost {

inline constexpr int max_classes = 1000;
/// Whole numbers are taken for class codes up to this many, with this many rows each on average.
inline constexpr int max_guessed_classes = 20;
inline constexpr Index rows_per_guessed_class = 5;

struct Classes {
  std::vector<std::string> names;
  std::vector<Index> rows;
};

Classes name_classes(const LabelSurvey& survey, const Column& target);

/// Whether the names are `first`, `first + 1` and so on.
bool counts_up_from(int first, const std::vector<std::string>& names);

/// `values` is empty if there are many. One value counts as classes, to be refused as such.
Objective guess_objective(const std::vector<std::string>& values, Index rows, bool text);

/// Throws InputError for too few or too many. The labels have none if there are over `max_classes`.
void check_classes(const Labels& labels, const std::string& title);

}  // namespace shardboost
