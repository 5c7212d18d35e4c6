#include "data/doubtful_columns.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <numeric>
#include <unordered_map>
#include <unordered_set>

#include "data/text.hpp"
#include "data/text_dates.hpp"

namespace shardboost {
namespace {

/// In a smaller table, too much happens by chance.
constexpr Index least_rows_to_judge = 100;
constexpr Index most_rows_to_judge = 1024;
/// How often the target must change from one sampled row to the next, for a match to mean much.
constexpr Index least_target_changes = 20;

/// Distinct rows from all over the table, in an order that has nothing to do with its own.
std::vector<Index> scattered_rows(Index rows) {
  constexpr double golden_section = 0.6180339887;
  auto step = static_cast<Index>(golden_section * static_cast<double>(rows));
  while (std::gcd(step, rows) != 1) ++step;
  std::vector<Index> sample(std::min(rows, most_rows_to_judge));
  for (Index k = 0; k < std::ssize(sample); ++k) sample[k] = k * step % rows;
  return sample;
}

/// `id`, `user_id`, `userId`, `Order ID`, or an index that pandas saved; but not `paid`.
bool is_named_as_id(const std::string& name) {
  const std::string lower = lower_case(name);
  const auto ends = [&](std::string_view end) { return lower.ends_with(end); };
  return lower == "id" || ends("_id") || ends(" id") || ends(".id") || name.ends_with("Id") ||
         name.ends_with("ID") || lower == "index" || lower == "unnamed: 0";
}

/// Judges columns by their sampled rows. Each test ends at the first row that speaks against it,
/// which in an ordinary column is one of the first.
class ColumnJudge {
 public:
  ColumnJudge(Index rows, const Labels& labels) : table_rows_(rows), rows_(scattered_rows(rows)) {
    std::erase_if(rows_, [&](Index row) { return !labels.counts(row); });
    Index changes = 0;
    for (const Index row : rows_) {
      labels.read_targets({row, row + 1}, &targets_.emplace_back());
      if (targets_.size() > 1 && targets_.back() != targets_.rbegin()[1]) ++changes;
    }
    target_varies_ = changes >= least_target_changes;
  }

  [[nodiscard]] bool can_judge() const { return std::ssize(rows_) >= least_rows_to_judge; }

  [[nodiscard]] bool is_id(const NumberReader& values, const std::string& name) const {
    const auto less_row = [&](Index row) { return values.at(row) - static_cast<double>(row); };
    const double start = less_row(rows_[0]);
    if (start != std::floor(start) || std::isinf(start)) return false;
    if (std::ranges::all_of(rows_, [&](Index row) { return less_row(row) == start; })) return true;
    return is_named_as_id(name) && all_differ([&](Index row) { return values.at(row); });
  }

  [[nodiscard]] bool is_id(const Cells& words, Index dictionary) const {
    return 10 * dictionary >= 9 * table_rows_ &&
           all_differ([&](Index row) { return static_cast<double>(words.slot_at(row)); });
  }

  /// Whether the values rise exactly where the target does, or exactly where it falls.
  [[nodiscard]] bool copies_target(const NumberReader& values) const {
    const auto follows = [&](double sign) {
      for (std::size_t k = 1; k < rows_.size(); ++k) {
        const auto order = sign * values.at(rows_[k - 1]) <=> sign * values.at(rows_[k]);
        if (order != (targets_[k - 1] <=> targets_[k])) return false;
      }
      return true;
    };
    return target_varies_ && (follows(1) || follows(-1));
  }

  /// Whether each category, with several rows on average, has a value of the target to itself.
  [[nodiscard]] bool copies_target(const Cells& words) const {
    std::unordered_map<std::size_t, double> target_of;
    std::unordered_set<double> taken;
    for (std::size_t k = 0; k < rows_.size(); ++k) {
      const auto [place, is_new] = target_of.try_emplace(words.slot_at(rows_[k]), targets_[k]);
      if (place->second != targets_[k] || is_new != taken.insert(targets_[k]).second) return false;
    }
    return target_varies_ && 2 * taken.size() <= rows_.size();
  }

 private:
  template <class Value>
  [[nodiscard]] bool all_differ(Value value) const {
    std::unordered_set<double> seen;
    return std::ranges::all_of(rows_, [&](Index row) {
      return !std::isnan(value(row)) && seen.insert(value(row)).second;
    });
  }

  Index table_rows_;
  std::vector<Index> rows_;
  std::vector<double> targets_;
  bool target_varies_ = false;
};

/// What a frame's reader leaves of numbers with a stray word among them, or of unparsed dates.
void warn_of_values_in_text(const Column& column, const Observer& observer) {
  constexpr Index lead_of_plain_text = 16;
  Index numbers = 0;
  Index dates = 0;
  std::vector<std::string> words;
  for (const std::string& entry : column.categories) {
    if (std::isfinite(parse_number<double>(entry).value_or(NAN))) {
      ++numbers;
    } else if (parse_date(entry)) {
      ++dates;
    } else if (!entry.empty()) {
      words.push_back(entry);
      if (std::ssize(words) > numbers + dates + lead_of_plain_text) return;
    }
  }
  const bool stray = !words.empty() && numbers > std::ssize(words);
  if (!stray && dates <= numbers + std::ssize(words)) return;
  observer.on_warning(fmt::format(
      "the column {} is read as categories, but holds {}; convert it unless that is meant",
      quote(column.name), stray ? "numbers apart from " + quote_some(words) : "dates as text"));
}

}  // namespace

void warn_of_doubtful_columns(const Table& table, const Labels& labels, const Observer& observer) {
  if (!observer.on_warning || labels.part().own().begin > 0) return;
  for (const Column& column : table.columns) warn_of_values_in_text(column, observer);
  if (table.rows < least_rows_to_judge) return;
  const ColumnJudge judge(table.rows, labels);
  std::vector<std::string> ids;
  std::vector<std::string> copies;
  for (const Column& column : table.columns) {
    if (!judge.can_judge() || column.listed_rows || column.device.is_gpu()) continue;
    const Cells cells(column, table.rows, "column", CellError::Source::data);
    if (column.type == ColumnType::category) {
      if (judge.copies_target(cells)) copies.push_back(column.name);
      if (judge.is_id(cells, std::ssize(column.categories))) ids.push_back(column.name);
    } else {
      const NumberReader values(cells, column);
      if (judge.copies_target(values)) copies.push_back(column.name);
      if (judge.is_id(values, column.name)) ids.push_back(column.name);
    }
  }
  const auto warn = [&](const std::vector<std::string>& names, const char* what,
                        const char* unless) {
    if (names.empty()) return;
    const bool one = names.size() == 1;
    observer.on_warning(fmt::format(
        "the {} {} {} like {}; drop {} unless {}", one ? "column" : "columns", quote_some(names),
        one ? "looks" : "each look", what, one ? "it" : "them", unless));
  };
  warn(ids, "an id, with another value in every row", "such values say something of new rows");
  warn(copies, "a copy of the target", "such values are known before the target is");
}

}  // namespace shardboost
