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

struct Labels::Columns {
  Columns(const LabelledTable& data, CellError::Source source, Sharing sharing)
      : source(source),
        sharer(agree(data, source, sharing), data.features.rows, source),
        target(sharer.share(data.target, "target")),
        weight(sharer.share(data.weight, "weight")),
        offset(sharer.share(data.offset, "offset")),
        query(sharer.share(data.query, "query")) {}

  static Sharing agree(const LabelledTable& data, CellError::Source source, Sharing sharing) {
    const auto fact = [&](std::string_view role, const std::optional<Column>& column) {
      return Fact{fmt::format("the {} of {}", role, table_title(source)),
                  column ? "given" : "not given"};
    };
    sharing.peers.require_same(
        {fact("weight", data.weight), fact("offset", data.offset), fact("query", data.query)});
    return {sharing.peers, sharing.whole || data.query};
  }

  [[nodiscard]] Cells cells(const Column& column, std::string_view role) const {
    return {column, sharer.held().own().size(), role, source};
  }

  CellError::Source source;
  ColumnSharer sharer;
  const Column& target;
  const Column* weight;
  const Column* offset;
  const Column* query;
};

Labels::Labels(const Columns& data, bool text_as_classes)
    : part_(data.sharer.part()),
      held_(data.sharer.held()),
      first_held_(held_.own().begin),
      storage_(data.sharer.storage()),
      rows_(part_.rows()) {
  const std::string_view title = table_title(data.source);
  if (rows_ == 0) throw InputError(fmt::format("{} has no rows", title));
  if (rows_ > max_rows) {
    throw InputError(fmt::format("{} has {} rows, and the limit is {}; train on a sample", title,
                                 rows_, max_rows));
  }
  const Cells target = data.cells(data.target, "target");
  held_.check([&] { check_utf8(target, data.target); });
  targets_ = text_as_classes ? NumberReader(target, first_positions(data.target.categories))
                             : NumberReader(target, data.target);
  if (data.weight != nullptr) weights_.emplace(data.cells(*data.weight, "weight"), *data.weight);
}

LabelSurvey Labels::survey(const Columns& data, FunctionRef<void(Range, double*)> read_targets,
                           int most_values, ThreadPool& pool) {
  LabelSurvey found = survey_labels(held().size(), read_targets, weights_, most_values, pool);
  held_.check([&] {
    if (found.first_bad_row != LabelSurvey::no_row) refuse_row(found.first_bad_row, data);
  });
  add_other_surveys(found, most_values, held_.peers());
  take_weights(found);
  return found;
}

void Labels::refuse_row(Index row, const Columns& data) const {
  check_finite(targets_, data.target, row);
  if (weights_ && data.weight != nullptr) {
    check_finite(*weights_, *data.weight, row);
    if (weights_->at(row) < 0) {
      throw weights_->cells().error(row,
                                    fmt::format("is negative ({}); weights must be 0 or more",
                                                cell_text(weights_->cells(), *data.weight, row)));
    }
  }
  throw targets_.cells().error(
      row, fmt::format("is {}, which is not among the training classes ({}); remove the row or "
                       "train on that class too",
                       quote(cell_text(targets_.cells(), data.target, row)), quote_some(classes_)));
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
  held_.check([&] { class_codes_.emplace(targets_.cells(), target, classes_); });
}

void Labels::take_offsets_and_queries(const Columns& data, ThreadPool& pool) {
  if (data.offset != nullptr) {
    if (objective_ == Objective::softmax) {
      throw InputError(fmt::format(
          "{} cannot use an offset, which would move all classes alike; leave the offset out",
          name(objective_)));
    }
    if (!is_utf8(data.offset->name)) throw InputError("the offset's name is not UTF-8");
    offset_name_ = data.offset->name;
    const NumberReader& offsets =
        offsets_.emplace(data.cells(*data.offset, "offset"), *data.offset);
    const Index row = find_outside(offsets, {}, [](Index /*row*/) { return true; }, pool);
    held_.check([&] {
      if (row < held().size()) check_finite(offsets, *data.offset, row);
    });
  }
  if (data.query != nullptr) {
    query_bounds_ = find_query_bounds(data.cells(*data.query, "query"), *data.query);
  } else if (traits(objective_).target == TargetKind::relevance) {
    throw InputError(fmt::format("{} needs a query for each row of {}; name the query column",
                                 name(objective_), title()));
  }
}

std::optional<Index> Labels::first_outside(LabelRange range, ThreadPool& pool) const {
  const Index row =
      find_outside(targets_, range, [this](Index one) { return held_row_counts(one); }, pool);
  return row < held().size() ? std::optional(row) : std::nullopt;
}

void Labels::check_range(LabelRange range, std::string_view user, ThreadPool& pool,
                         std::string_view advice) const {
  if (range.words.empty()) return;
  if (!classes_.empty()) {
    if (range.low <= 0) return;
    throw InputError(fmt::format("{} needs targets {}, not classes", user, range.words));
  }
  held_.check([&] {
    const std::optional<Index> row = first_outside(range, pool);
    if (!row) return;
    const double value = targets_.at(*row);
    const bool single = targets_.cells().type() == ColumnType::float32;
    throw targets_.cells().error(
        *row, fmt::format("is {}, but {} needs targets {}; {}",
                          single ? number_text(static_cast<float>(value)) : number_text(value),
                          user, range.words, advice));
  });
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

Labels Labels::for_training(const LabelledTable& table, std::optional<Objective> objective,
                            ThreadPool& pool, Sharing sharing) {
  const Columns data(table, CellError::Source::data, sharing);
  if (!objective && table.query) objective = Objective::rank_ndcg;
  const bool regression = objective && traits(*objective).target != TargetKind::classes;
  const bool text = data.target.type == ColumnType::category;
  Labels labels(data, !regression);

  int most_values = objective || text ? max_classes : max_guessed_classes;
  if (regression) most_values = 0;
  const auto read = [&](Range rows, double* out) { labels.targets_.read(rows, out); };
  const LabelSurvey survey = labels.survey(data, read, most_values, pool);

  Classes classes = name_classes(survey, data.target);
  labels.objective_ = objective.value_or(guess_objective(classes.names, survey.counted_rows, text));
  // XGBoost takes fractions under the name binary:logistic too.
  if (objective == Objective::logistic && !text &&
      (classes.names.empty() || classes.names.size() > 2) &&
      labels.held_.peers().all(!labels.first_outside(fractions, pool))) {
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

Labels Labels::for_validation(const LabelledTable& table, const Labels& training,
                              ThreadPool& pool) {
  const Columns data(table, CellError::Source::validation, {training.part_.peers()});
  Labels labels(data, !training.classes_.empty());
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
      } else if (labels.held_row_counts(rows.begin + i)) {
        out[i] = not_a_number;
      }
    }
  };
  const auto class_count = static_cast<int>(labels.classes_.size());
  const LabelSurvey survey = labels.survey(data, read, class_count, pool);
  labels.check_range(traits(labels.objective_).range, name(labels.objective_), pool);
  if (table.offset.has_value() != training.has_offsets()) {
    throw InputError(fmt::format("only {} has an offset; give one for both tables or for neither",
                                 table.offset ? labels.title() : training.title()));
  }
  labels.take_offsets_and_queries(data, pool);

  labels.class_rows_.resize(labels.classes_.size());
  for (const auto& [position, rows] : survey.value_rows) {
    labels.class_rows_[static_cast<std::size_t>(position)] = rows;
  }
  return labels;
}

void Labels::read_targets(Range rows, double* out) const {
  rows = among_held(rows);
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
  rows = among_held(rows);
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
    offsets_->read(among_held(rows), out);
  } else {
    std::fill_n(out, rows.size(), 0.0);
  }
}

}  // namespace shardboost
