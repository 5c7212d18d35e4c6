#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "data/float_bits.hpp"
#include "data/radix_sort.hpp"
#include "data/text.hpp"
#include "training/fold_methods.hpp"

namespace shardboost {
namespace {

using Key = std::uint64_t;

constexpr Index time_block_rows = 1 << 16;

/// A row's time. All rows of a query have the time of its latest.
class Times {
 public:
  Times(const Column& column, const Labels& labels)
      : reader_(Cells(column, labels.rows(), "time", CellError::Source::data), column) {
    const auto is_number = [](std::string_view text) { return parse_cell(text).has_value(); };
    check_entries(cells(), column, is_number, "which is not a number or a date");
    const Span<const Index> bounds = labels.query_bounds();
    if (bounds.empty()) return;
    std::vector<double> times(labels.rows());
    read({0, labels.rows()}, times.data());
    for (Index query = 0; query + 1 < bounds.size(); ++query) {
      const auto first = times.begin() + bounds[query];
      const auto last = times.begin() + bounds[query + 1];
      std::fill(first, last, double{*std::max_element(first, last)});
    }
    by_query_ = std::move(times);
  }

  [[nodiscard]] const Cells& cells() const { return reader_.cells(); }

  void read(Range rows, double* out) const {
    if (!by_query_.empty()) {
      std::copy_n(by_query_.begin() + rows.begin, rows.size(), out);
      return;
    }
    reader_.read(rows, out);
    if (std::all_of(out, out + rows.size(), [](double time) { return std::isfinite(time); }))
      return;
    // Whichever thread gets here names the same row.
    Index row = 0;
    while (std::isfinite(reader_.at(row))) ++row;
    throw cells().error(row, std::isnan(reader_.at(row)) ? "is missing; fill it in or drop the row"
                                                         : "is infinite; correct it");
  }

 private:
  NumberReader reader_;
  std::vector<double> by_query_;
};

/// The times of the rows of positive weight, by rank. Blocks are sorted apart and never merged,
/// since only a few ranks are asked for.
class RankedTimes {
 public:
  RankedTimes(const Times& times, const Labels& labels, const WatchedPool& pool)
      : blocks_(divide_up(labels.rows(), time_block_rows)) {
    std::vector<std::vector<Key>> scratch(pool.size());
    pool.run_ranges(labels.rows(), time_block_rows, [&](Range rows, int worker) {
      std::vector<double> values(rows.size());
      times.read(rows, values.data());
      std::vector<Key>& keys = blocks_[rows.begin / time_block_rows];
      keys.reserve(values.size());
      for (Index row = rows.begin; row < rows.end; ++row) {
        if (labels.counts(row)) keys.push_back(sort_key<Key>(values[row - rows.begin]));
      }
      if (!std::ranges::is_sorted(keys)) radix_sort(keys, scratch[worker]);
    });
  }

  [[nodiscard]] Index count_before(Key time) const {
    Index count = 0;
    for (const auto& keys : blocks_) count += std::ranges::lower_bound(keys, time) - keys.begin();
    return count;
  }

  /// The largest key that has at most `rank` before it.
  [[nodiscard]] Key at(Index rank) const {
    Key time = 0;
    for (Key bit = Key{1} << 63; bit != 0; bit >>= 1) {
      if (count_before(time | bit) <= rank) time |= bit;
    }
    return time;
  }

 private:
  std::vector<std::vector<Key>> blocks_;
};

/// Where each tested period starts: after equal numbers of rows, as far as equal times allow.
std::vector<double> period_starts(const RankedTimes& ranked, Index rows, int folds,
                                  const Cells& cells) {
  // Period p + 1 starts no later than latest[p], or too few times are left for those after it.
  std::vector<Key> latest(folds);
  Index before = rows;
  for (int fold = folds - 1; fold >= 0; --fold) {
    latest[fold] = ranked.at(before - 1);
    before = ranked.count_before(latest[fold]);
    if (before > 0) continue;
    throw InputError(fmt::format(
        "{} time-ordered folds need at least {} different times, but {} has {}; use fewer folds",
        folds, folds + 1, cells.title(), folds - fold));
  }

  const Index period_rows = rows / (folds + 1);
  std::vector<double> starts;
  Key start = ranked.at(0);
  for (int fold = 0; fold < folds; ++fold) {
    const Index earliest = ranked.count_before(start + 1);
    const Index even = rows - (folds - fold) * period_rows;
    start = std::min(ranked.at(std::max(even, earliest)), latest[fold]);
    starts.push_back(from_sort_key(start));
  }
  return starts;
}

}  // namespace

std::vector<std::int32_t> order_by_time(const Column& time, double gap, int folds,
                                        const Labels& labels, const WatchedPool& pool,
                                        FoldIds ids) {
  const Times times(time, labels);
  const RankedTimes ranked(times, labels, pool);
  const std::vector<double> starts =
      period_starts(ranked, labels.counted_rows(), folds, times.cells());
  std::vector<double> training_ends = starts;
  for (double& end : training_ends) end -= gap;
  if (const double first = from_sort_key(ranked.at(0)); first >= training_ends[0]) {
    throw InputError(fmt::format(
        "a gap of {} leaves the first fold no rows to train on; use one below {}, or fewer folds",
        number_text(gap), number_text(starts[0] - first)));
  }

  const auto passed = [](const std::vector<double>& bounds, double value) {
    return static_cast<std::int32_t>(std::ranges::upper_bound(bounds, value) - bounds.begin());
  };
  std::vector<std::int32_t> first_training_fold(labels.rows());
  pool.run_ranges(labels.rows(), time_block_rows, [&](Range rows, int) {
    std::vector<double> values(rows.size());
    times.read(rows, values.data());
    for (Index row = rows.begin; row < rows.end; ++row) {
      ids[row] = passed(starts, values[row - rows.begin]) - 1;
      first_training_fold[row] = passed(training_ends, values[row - rows.begin]);
    }
  });
  return first_training_fold;
}

}  // namespace shardboost
