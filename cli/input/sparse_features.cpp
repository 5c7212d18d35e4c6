#include "input/sparse_features.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <numeric>
#include <unordered_set>
#include <utility>

#include "output/text.hpp"

namespace shardboost::cli {
namespace {

std::string name_of_index(std::int32_t index) { return fmt::format("f{}", index); }

std::optional<std::int32_t> index_of_name(const std::string& name) {
  const auto index = parse_number<std::int32_t>(name.empty() ? name : name.substr(1));
  return index && name == name_of_index(*index) ? index : std::nullopt;
}

/// Unused indices are features too, as in the matrix that other readers make of the file, unless
/// they would take far more memory than the file does.
std::vector<std::int32_t> feature_indices(std::vector<std::int32_t> used) {
  constexpr Index spare_features = 1 << 16;
  std::ranges::sort(used);
  used.erase(std::unique(used.begin(), used.end()), used.end());
  if (used.back() > spare_features + 2 * std::ssize(used)) return used;
  const std::int32_t first = std::min(used.front(), 1);
  std::vector<std::int32_t> all(used.back() + 1 - first);
  std::iota(all.begin(), all.end(), first);
  return all;
}

}  // namespace

SparseFeatures SparseFeatures::of(const SparseRows& rows, const Peers& peers) {
  const std::unordered_set<std::int32_t> own(rows.indices.begin(), rows.indices.end(), 1);
  const auto used = peers.concatenate(std::vector(own.begin(), own.end()));
  if (used.empty()) throw InputError("no row has an entry, so there is nothing to learn from");
  std::vector<std::string> names;
  for (const std::int32_t index : feature_indices(used)) {
    names.push_back(name_of_index(index));
  }
  return {std::move(names), true, std::nullopt};
}

SparseFeatures::SparseFeatures(std::vector<std::string> names, bool named,
                               std::optional<int> first_index)
    : names_(std::move(names)), first_index_(first_index) {
  if (!named || first_index) return;
  for (const std::string& name : names_) {
    if (const auto index = index_of_name(name)) positions_.emplace(*index, positions_.size());
  }
  if (positions_.size() < names_.size()) positions_.clear();
}

void SparseFeatures::renumber(SparseRows& rows, const RowPlaces& places, Index first_row) {
  if (!positions_.empty()) return look_up(rows);
  if (rows.indices.empty()) return;
  if (!first_index_) find_first_index(rows, places);
  count_up(rows, places, first_row);
}

void SparseFeatures::find_first_index(const SparseRows& rows, const RowPlaces& places) {
  const auto [lowest, highest] = std::ranges::minmax(rows.indices);
  if (lowest > 0 && highest < std::ssize(names_)) {
    throw InputError(fmt::format(
        "{}: the indices {} to {} do not show whether the model's {} start at 0 or at 1; give "
        "--first-index 0 or --first-index 1",
        places[0].path, lowest, highest, counted(std::ssize(names_), "feature")));
  }
  first_index_ = std::min(lowest, 1);
}

void SparseFeatures::count_up(SparseRows& rows, const RowPlaces& places, Index first_row) const {
  const int first = first_index_.value_or(0);
  for (Index entry = 0; entry < std::ssize(rows.indices); ++entry) {
    const std::int32_t position = rows.indices[entry] -= first;
    if (position >= 0 && position < std::ssize(names_)) continue;
    const Index row = std::ranges::upper_bound(rows.starts, entry) - rows.starts.begin() - 1;
    throw InputError(at_row(places, first_row + row,
                            fmt::format("the index {} is outside the model's features, {} to {}",
                                        position + first, first, first + names_.size() - 1)));
  }
}

void SparseFeatures::look_up(SparseRows& rows) {
  auto& [starts, indices, values] = rows;
  Index kept = 0;
  for (std::size_t row = 0; row + 1 < starts.size(); ++row) {
    for (Index entry = std::exchange(starts[row], kept); entry < starts[row + 1]; ++entry) {
      if (const auto found = positions_.find(indices[entry]); found != positions_.end()) {
        values[kept] = values[entry];
        indices[kept++] = found->second;
      } else if (left_out_++ == 0) {
        first_left_out_ = indices[entry];
      }
    }
  }
  starts.back() = kept;
}

Table SparseFeatures::table(const SparseRows& rows, Range range) const {
  Table table =
      Table::from_csr({.rows = range.size(),
                       .columns = std::ssize(names_),
                       .starts = Span<const Index>(&rows.starts[range.begin], range.size() + 1),
                       .indices = Span<const std::int32_t>(rows.indices),
                       .values = Span<const double>(rows.values)});
  table.named = true;
  for (std::size_t k = 0; k < names_.size(); ++k) table.columns[k].name = names_[k];
  return table;
}

void SparseFeatures::warn_of_left_out(Console& console) const {
  if (left_out_ == 0) return;
  console.warning(fmt::format("left out {} of indices that training did not have, such as {}",
                              counted(left_out_, "value"), first_left_out_));
}

}  // namespace shardboost::cli
