#include "data/labels.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <limits>

#include "data/label_cells.hpp"
#include "data/label_classes.hpp"
#include "data/label_queries.hpp"
#include "data/label_survey.hpp"
#include "data/text.hpp"

namespace shardboost {
namespace {

/// Says what is wrong with a row that the survey found bad.
[[noreturn]] void refuse_row(Index row, const LabelledTable& data, const NumberReader& targets,
                             const std::optional<NumberReader>& weights,
                             const std::vector<std::string>& classes) {
  check_finite(targets, data.target, row);
  if (weights && data.weight) {
    check_finite(*weights, *data.weight, row);
    if (weights->at(row) < 0) {
      throw weights->cells().error(row,
                                   fmt::format("is negative ({}); weights must be 0 or more",
                                               cell_text(weights->cells(), *data.weight, row)));
    }
  }
  throw targets.cells().error(
      row, fmt::format("is {}, which is not among the training classes ({}); remove the row or "
                       "train on that class too",
                       quote(cell_text(targets.cells(), data.target, row)), quote_some(classes)));
}

}  // namespace

Labels::Labels(const LabelledTable& data, CellError::Source source, bool text_as_classes)
    : rows_(data.features.rows) {
  const std::string_view title = table_title(source);
  if (rows_ == 0) throw InputError(fmt::format("{} has no rows", title));
  if (rows_ > max_rows) {
    throw InputError(fmt::format("{} has {} rows, and the limit is {}; train on a sample", title,
                                 rows_, max_rows));
  }
  const Cells target(data.target, rows_, "target", source);
  check_utf8(target, data.target);
  targets_ = text_as_classes ? NumberReader(target, first_positions(data.target.categories))
                             : NumberReader(target, data.target);
  if (data.weight) weights_.emplace(Cells(*data.weight, rows_, "weight", source), *data.weight);
}

void Labels::take_weights(const LabelSurvey& survey) {
  counted_rows_ = survey.counted_rows;
  if (!weights_) return;
  if (counted_rows_ == 0) {
    const Cells& cells = weights_->cells();
    throw InputError(fmt::format("{} is zero in all rows of {}; give some rows a positive weight",
                                 cells.title(), table_title(cells.source())));
  }
  int exponent = 0;
  if (std::frexp(survey.largest_weight, &exponent) == 0.5) --exponent;
  weight_factor_ = std::ldexp(1.0, std::min(-exponent, 1023));
  if (survey.least_weight == survey.largest_weight) weights_.reset();
}

void Labels::match_classes(const Column& target) {
  class_codes_.emplace(targets_.cells(), target, classes_);
}

void Labels::take_offsets_and_queries(const LabelledTable& data, ThreadPool& pool) {
  const CellError::Source source = targets_.cells().source();
  if (data.offset) {
    if (objective_ == Objective::softmax) {
      throw InputError(fmt::format(
          "{} cannot use an offset, which would move all classes alike; leave the offset out",
          name(objective_)));
    }
    if (!is_utf8(data.offset->name)) throw InputError("the offset's name is not UTF-8");
    offset_name_ = data.offset->name;
    const NumberReader& offsets =
        offsets_.emplace(Cells(*data.offset, rows_, "offset", source), *data.offset);
    const Index row = find_outside(offsets, {}, [](Index /*row*/) { return true; }, pool);
    if (row < rows_) check_finite(offsets, *data.offset, row);
  }
  if (data.query) {
    query_bounds_ = find_query_bounds(Cells(*data.query, rows_, "query", source), *data.query);
  } else if (traits(objective_).target == TargetKind::relevance) {
    throw InputError(fmt::format("{} needs a query for each row of {}; name the query column",
                                 name(objective_), title()));
  }
}

Index Labels::first_outside(LabelRange range, ThreadPool& pool) const {
  return find_outside(targets_, range, [this](Index row) { return counts(row); }, pool);
}

void Labels::check_range(LabelRange range, std::string_view user, ThreadPool& pool,
                         std::string_view advice) const {
  if (range.words.empty()) return;
  if (!classes_.empty()) {
    if (range.low <= 0) return;
    throw InputError(fmt::format("{} needs targets {}, not classes", user, range.words));
  }
  const Index row = first_outside(range, pool);
  if (row == rows_) return;
  const double value = targets_.at(row);
  const bool single = targets_.cells().type() == ColumnType::float32;
  throw targets_.cells().error(
      row, fmt::format("is {}, but {} needs targets {}; {}",
                       single ? number_text(static_cast<float>(value)) : number_text(value), user,
                       range.words, advice));
}

void Labels::check_query_weights() const {
  if (weights_) check_equal_within(query_bounds_, *weights_);
}

std::string Labels::describe_objective() const {
  std::string reason = "the target is a quantity";
  if (traits(objective_).target == TargetKind::relevance) reason = "the rows have queries";
  if (!classes_.empty()) reason = fmt::format("the target has {} classes", classes_.size());
  if (objective_ == Objective::softmax && numeric_classes_) {
    reason += fmt::format("; if these are counts, set the objective to {}, or if ratings, to {}",
                          name(Objective::poisson), name(Objective::squared_error));
  }
  return fmt::format("objective {}, since {}", name(objective_), reason);
}

Labels Labels::for_training(const LabelledTable& data, std::optional<Objective> objective,
                            ThreadPool& pool) {
  if (!objective && data.query) objective = Objective::rank_ndcg;
  const bool regression = objective && traits(*objective).target != TargetKind::classes;
  const bool text = data.target.type == ColumnType::category;
  Labels labels(data, CellError::Source::data, !regression);

  int most_values = objective || text ? max_classes : max_guessed_classes;
  if (regression) most_values = 0;
  const auto read = [&](Range rows, double* out) { labels.targets_.read(rows, out); };
  const LabelSurvey survey = survey_labels(labels.rows_, read, labels.weights_, most_values, pool);
  if (survey.first_bad_row != LabelSurvey::no_row) {
    refuse_row(survey.first_bad_row, data, labels.targets_, labels.weights_, {});
  }
  labels.take_weights(survey);

  Classes classes = name_classes(survey, data.target);
  labels.objective_ = objective.value_or(guess_objective(classes.names, survey.counted_rows, text));
  // XGBoost takes fractions under the name binary:logistic too.
  if (objective == Objective::logistic && !text &&
      (classes.names.empty() || classes.names.size() > 2) &&
      labels.first_outside(fractions, pool) == labels.rows_) {
    labels.objective_ = Objective::logistic_fraction;
  }
  labels.check_range(traits(labels.objective_).range, name(labels.objective_), pool);
  labels.take_offsets_and_queries(data, pool);
  if (traits(labels.objective_).target != TargetKind::classes) return labels;

  labels.classes_ = std::move(classes.names);
  labels.class_rows_ = std::move(classes.rows);
  labels.numeric_classes_ = !text;
  check_classes(labels, labels.targets_.cells().title());
  const bool values_are_positions =
      !text && labels.counted_rows_ == labels.rows_ && counts_up_from(0, labels.classes_);
  if (!values_are_positions) labels.match_classes(data.target);
  return labels;
}

Labels Labels::for_validation(const LabelledTable& data, const Labels& training, ThreadPool& pool) {
  Labels labels(data, CellError::Source::validation, !training.classes_.empty());
  labels.objective_ = training.objective_;
  labels.classes_ = training.classes_;
  labels.numeric_classes_ = training.numeric_classes_;
  if (!labels.classes_.empty()) labels.match_classes(data.target);

  // Reads positions of classes, and NaN for a label that counts and is of no class.
  const auto read = [&](Range rows, double* out) {
    labels.targets_.read(rows, out);
    if (!labels.class_codes_) return;
    std::array<std::uint16_t, label_block> block{};
    const Span<std::uint16_t> codes(block.data(), rows.size());
    labels.class_codes_->read(rows, codes.data());
    for (Index i = 0; i < rows.size(); ++i) {
      if (codes[i] != 0) {
        out[i] = codes[i] - 1;
      } else if (labels.counts(rows.begin + i)) {
        out[i] = not_a_number;
      }
    }
  };
  const auto class_count = static_cast<int>(labels.classes_.size());
  const LabelSurvey survey = survey_labels(labels.rows_, read, labels.weights_, class_count, pool);
  if (survey.first_bad_row != LabelSurvey::no_row) {
    refuse_row(survey.first_bad_row, data, labels.targets_, labels.weights_, labels.classes_);
  }
  labels.take_weights(survey);
  labels.check_range(traits(labels.objective_).range, name(labels.objective_), pool);
  if (data.offset.has_value() != training.has_offsets()) {
    throw InputError(fmt::format("only {} has an offset; give one for both tables or for neither",
                                 data.offset ? labels.title() : training.title()));
  }
  labels.take_offsets_and_queries(data, pool);

  labels.class_rows_.resize(labels.classes_.size());
  for (const auto& [position, rows] : survey.value_rows) {
    labels.class_rows_[static_cast<std::size_t>(position)] = rows;
  }
  return labels;
}

void Labels::read_targets(Range rows, double* out) const {
  if (!class_codes_) {
    targets_.read(rows, out);
    return;
  }
  std::array<std::uint16_t, label_block> codes{};
  for (Index first = rows.begin; first < rows.end; first += label_block) {
    const Range block{first, std::min(first + label_block, rows.end)};
    class_codes_->read(block, codes.data());
    out = std::transform(codes.begin(), codes.begin() + block.size(), out,
                         [](int code) { return std::max(code - 1, 0); });
  }
}

void Labels::read_weights(Range rows, float* out) const {
  if (!weights_) {
    std::fill_n(out, rows.size(), 1.0F);
    return;
  }
  const auto relative = [factor = weight_factor_](double weight) {
    const float least = weight > 0 ? std::numeric_limits<float>::min() : 0.0F;
    return std::max(least, static_cast<float>(weight * factor));
  };
  std::array<double, label_block> weights{};
  for (Index first = rows.begin; first < rows.end; first += label_block) {
    const Range block{first, std::min(first + label_block, rows.end)};
    weights_->read(block, weights.data());
    out = std::transform(weights.begin(), weights.begin() + block.size(), out, relative);
  }
}

void Labels::read_offsets(Range rows, double* out) const {
  if (offsets_) {
    offsets_->read(rows, out);
  } else {
    std::fill_n(out, rows.size(), 0.0);
  }
}

}  // namespace shardboost
