#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <limits>
#include <unordered_map>
#include <utility>

#include "data/category_index.hpp"
#include "data/float_bits.hpp"
#include "data/random.hpp"
#include "data/text.hpp"
#include "training/fold_methods.hpp"

// Columns whose values are only names: of groups, and of folds.
namespace shardboost {
namespace {

/// Numbers keys from 0 as they first come.
class KeyNumbers {
 public:
  [[nodiscard]] std::int32_t count() const { return count_; }

  void prefetch(std::uint64_t key) const { __builtin_prefetch(&slots_[home(key)]); }

  std::int32_t number(std::uint64_t key) {
    Slot& slot = find(key);
    if (slot.number >= 0) return slot.number;
    slot = {key, count_++};
    if (2 * Index{count_} > std::ssize(slots_)) grow();
    return count_ - 1;
  }

 private:
  struct Slot {
    std::uint64_t key = 0;
    std::int32_t number = -1;
  };

  [[nodiscard]] std::size_t home(std::uint64_t key) const {
    return random::mix(key) & (slots_.size() - 1);
  }

  Slot& find(std::uint64_t key) {
    std::size_t place = home(key);
    while (slots_[place].number >= 0 && slots_[place].key != key) {
      place = (place + 1) & (slots_.size() - 1);
    }
    return slots_[place];
  }

  void grow() {
    for (const Slot& slot : std::exchange(slots_, std::vector<Slot>(2 * slots_.size()))) {
      if (slot.number >= 0) find(slot.key) = slot;
    }
  }

  std::vector<Slot> slots_ = std::vector<Slot>(1024);
  std::int32_t count_ = 0;
};

/// Reads equal names as equal numbers, and empty text as missing.
NumberReader name_reader(const Column& column, Index rows, std::string_view role) {
  std::unordered_map<std::string_view, double> numbers;
  std::vector<double> entry_numbers;
  entry_numbers.reserve(column.categories.size());
  numbers.emplace("", std::numeric_limits<double>::quiet_NaN());
  for (const std::string& entry : column.categories) {
    const auto next = static_cast<double>(numbers.size());
    entry_numbers.push_back(numbers.emplace(category_key(entry), next).first->second);
  }
  return {Cells(column, rows, role, CellError::Source::data), entry_numbers};
}

/// Numbers the names in the rows of positive weight, or in the others.
void number_names(const NumberReader& names, const Labels& labels, bool counted,
                  KeyNumbers& numbers, const WatchedPool& pool, Span<std::int32_t> out) {
  constexpr Index step = 1024;
  constexpr Index ahead = 16;
  std::vector<double> values(step + ahead);
  const auto key = [&](Index i) { return sort_key<std::uint64_t>(values[i]); };
  for (Index first = 0; first < labels.rows(); first += step) {
    const Range rows{first, std::min(first + step, labels.rows())};
    pool.step();
    names.read(rows, values.data());
    for (Index i = 0; i < rows.size(); ++i) {
      if (std::isnan(values[i])) throw names.cells().error(first + i, "is missing; fill it in");
      numbers.prefetch(key(i + ahead));
      if (labels.counts(first + i) == counted) out[first + i] = numbers.number(key(i));
    }
  }
}

/// Sorts numbers by value, and text after them.
using SortedName = std::pair<double, std::string_view>;

SortedName sorted_name(const Column& column, const NumberReader& numbers, Index row) {
  const double number = numbers.at(row);
  if (column.type != ColumnType::category) return {number, ""};
  return {std::isnan(number) ? std::numeric_limits<double>::infinity() : number,
          column.categories[numbers.cells().slot_at(row) - 1]};
}

}  // namespace

Groups Groups::from_column(const Column& column, const Labels& labels, std::string_view role,
                           const WatchedPool& pool) {
  const NumberReader names = name_reader(column, labels.rows(), role);
  Groups groups{.of_row = std::vector<std::int32_t>(labels.rows())};
  KeyNumbers numbers;
  number_names(names, labels, true, numbers, pool, groups.of_row);
  groups.counted = numbers.count();
  if (labels.counted_rows() < labels.rows()) {
    number_names(names, labels, false, numbers, pool, groups.of_row);
  }
  groups.count = numbers.count();
  return groups;
}

int read_fold_column(const Column& column, const Labels& labels, const WatchedPool& pool,
                     FoldIds ids) {
  constexpr std::string_view role = "fold column";
  constexpr int max_names = 1000;
  const Groups groups = Groups::from_column(column, labels, role, pool);
  const NumberReader numbers(Cells(column, labels.rows(), role, CellError::Source::data), column);
  if (groups.counted > max_names) {
    throw InputError(fmt::format(
        "{} has {} different values, and each would be a fold; to keep rows with the same value "
        "together, give it as the group",
        numbers.cells().title(), groups.counted));
  }

  std::vector<std::pair<SortedName, std::int32_t>> names;
  for (Index row = 0; std::ssize(names) < groups.counted; ++row) {
    const std::int32_t group = groups.of_row[row];
    if (group == std::ssize(names)) names.emplace_back(sorted_name(column, numbers, row), group);
  }
  std::ranges::sort(names);
  // A name that only rows of weight zero have makes no fold.
  std::vector<std::int32_t> fold_of(groups.count, -1);
  int folds = 0;
  for (const auto& [name, group] : names) {
    if (name.first != -1) fold_of[group] = folds++;
  }
  if (folds == 0)
    throw InputError(numbers.cells().title() + " is -1 throughout, so no row is tested");
  std::ranges::transform(groups.of_row, ids.begin(),
                         [&](std::int32_t group) { return fold_of[group]; });
  return folds;
}

}  // namespace shardboost
