#include "input/feature_batches.hpp"

#include <fmt/core.h>
#include <unistd.h>

#include <algorithm>
#include <utility>

#include "input/arrow_status.hpp"
#include "input/cell.hpp"
#include "output/text.hpp"

namespace shardboost::cli {
namespace {

/// Whether the names are numbers and gaps, other than the 0, 1, 2, ... of pandas.
bool look_like_data(const std::vector<std::string>& names) {
  bool counts_up = true;
  for (std::size_t k = 0; k < names.size(); ++k) {
    const CellKind kind = parse_cell(trimmed(names[k])).kind;
    if (kind != CellKind::number && kind != CellKind::missing) return false;
    counts_up = counts_up && names[k] == std::to_string(k);
  }
  return !counts_up;
}

}  // namespace

FeatureBatches::FeatureBatches(std::vector<std::string> paths, const Schema& schema,
                               OtherColumns others, Console& console)
    : paths_(std::move(paths)),
      schema_(schema),
      others_(std::move(others)),
      console_(console),
      unseen_(schema.features.size()) {
  // A file that cannot be opened is better reported now than after hours on the others.
  for (const std::string& path : paths_) {
    if (access(path.c_str(), R_OK) != 0) throw system_failure(path);
  }
  open_next_file();
}

void FeatureBatches::open_next_file() {
  file_.emplace(std::vector{paths_[opened_]}, BareRows::keep, Pace::batches);
  if (opened_++ == 0) kept_ = file_->resolve_lists(others_.kept);
  const std::optional<std::string> offset = find_offset();
  requests_.clear();
  for (std::string& name : find_features(offset)) {
    const Feature& feature = schema_.features[requests_.size()];
    requests_.push_back({std::move(name), reading_of(feature.categorical && !feature.coded)});
  }
  if (!offset) return;
  const auto same = std::ranges::find(requests_, *offset, &ColumnRequest::name);
  offset_request_ = same - requests_.begin();
  if (same == requests_.end()) requests_.push_back({*offset, Reading::number});
}

std::optional<std::string> FeatureBatches::find_offset() const {
  if (others_.offset) return file_->resolve(*others_.offset);
  if (!schema_.offset) return {};
  if (!schema_.offset->empty() && file_->has(*schema_.offset))
    return file_->resolve(*schema_.offset);
  throw InputError(fmt::format(
      "{}: the model was trained with an offset, but there is no column {}; name one with --offset",
      file_->description(), quote(*schema_.offset)));
}

std::vector<std::string> FeatureBatches::find_features(const std::optional<std::string>& offset) {
  const std::vector<Feature>& features = schema_.features;
  std::vector<std::string> names;
  if (schema_.named || file_->has(features[0].name)) {
    for (const Feature& feature : features) names.push_back(feature.name);
    return names;
  }
  if (!by_position_.empty()) return by_position_;
  names = file_->names();
  if (names.size() != features.size()) {
    std::erase_if(names, [&](const std::string& name) {
      return name == offset || std::ranges::count(kept_, name) > 0;
    });
  }
  if (names.size() != features.size()) {
    throw InputError(fmt::format(
        "{}: has {}, but the model was trained on {} without names; keep only those, in their "
        "order, or name them f0, f1, ...",
        file_->description(), counted(std::ssize(file_->names()), "column"), features.size()));
  }
  if (file_->has_header_line() && look_like_data(names)) {
    throw InputError(fmt::format(
        "{}: the first line ({}) looks like data; add a header above it, such as f0,f1,...",
        file_->description(), quote_some(names)));
  }
  console_.warning(fmt::format("the model's features have no names; taking the columns {} in order",
                               quote_some(names)));
  by_position_ = names;
  return names;
}

std::optional<FeatureBatch> FeatureBatches::next(ThreadPool& pool) {
  if (file_ended_ && opened_ == paths_.size()) return {};
  if (file_ended_) open_next_file();
  FeatureBatch batch{file_->read_batch(requests_, kept_, pool, console_), {}};
  if (offset_request_) batch.offset = batch.table.columns[*offset_request_];
  batch.table.columns.resize(schema_.features.size());
  batch.table.named = false;
  match_categories(batch.table);
  file_ended_ = batch.last;
  if (batch.last && opened_ == paths_.size()) warn_of_unseen();
  return batch;
}

void FeatureBatches::match_categories(Table& table) {
  for (std::size_t feature = 0; feature < unseen_.size(); ++feature) {
    unseen_[feature].match(table.columns[feature], table.rows,
                           schema_.features[feature].categories);
  }
}

void FeatureBatches::warn_of_unseen() {
  for (std::size_t feature = 0; feature < unseen_.size(); ++feature) {
    unseen_[feature].warn(requests_[feature].name, console_);
  }
}

}  // namespace shardboost::cli
