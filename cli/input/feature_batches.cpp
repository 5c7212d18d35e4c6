#include "input/feature_batches.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <utility>

#include "input/cell.hpp"
#include "input/own_part.hpp"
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

Column from_row(Column column, Index first) {
  column.data = static_cast<const std::byte*>(column.data) + first * column.stride;
  return column;
}

}  // namespace

Table FeatureBatch::features(Range rows) const {
  if (sparse != nullptr) return sparse->table(entries, rows);
  Table part = table;
  part.rows = rows.size();
  for (Column& column : part.columns) column = from_row(std::move(column), rows.begin);
  return part;
}

std::optional<Column> FeatureBatch::offsets_from(Index row) const {
  return offset ? std::optional(from_row(*offset, row)) : std::nullopt;
}

FeatureBatches::FeatureBatches(const std::vector<std::string>& paths, const Schema& schema,
                               OtherColumns others, Console& console, const Share& share)
    : paths_(own_part(find_data(paths), share)),
      schema_(schema),
      others_(std::move(others)),
      console_(console),
      unseen_(schema.features.size()) {
  open_next_file();
}

void FeatureBatches::open_next_file() {
  file_.emplace(std::vector{paths_[opened_]},
                Opening{Pace::batches, BareRows::keep, others_.reading.notation});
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
  names.reserve(features.size());
  for (const Feature& feature : features) names.push_back(feature.name);
  if (file_->first().is_sparse()) {
    if (!sparse_) sparse_.emplace(std::move(names), schema_.named, others_.reading.first_index);
    return {};
  }
  if (schema_.named || file_->has(features[0].name)) return names;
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
  if (file_->first().has_header_line() && look_like_data(names)) {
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
  if (sparse_ && file_->first().is_sparse()) {
    sparse_->renumber(batch.entries, batch.places);
    batch.sparse = &*sparse_;
  } else {
    match_features(batch.table);
  }
  file_ended_ = batch.last;
  if (batch.last && opened_ == 1) note_remarks(file_->first(), console_);
  if (batch.last && opened_ == paths_.size()) warn_of_unseen();
  return batch;
}

void FeatureBatches::match_features(Table& table) {
  table.columns.resize(schema_.features.size());
  table.named = schema_.named;
  for (std::size_t feature = 0; feature < unseen_.size(); ++feature) {
    unseen_[feature].match(table.columns[feature], table.rows,
                           schema_.features[feature].categories);
  }
}

void FeatureBatches::warn_of_unseen() {
  for (std::size_t feature = 0; feature < unseen_.size(); ++feature) {
    unseen_[feature].warn(schema_.features[feature].name, console_);
  }
  if (sparse_) sparse_->warn_of_left_out(console_);
}

}  // namespace shardboost::cli
