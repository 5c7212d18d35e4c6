#include <algorithm>
#include <array>
#include <bit>
#include <numeric>
#include <tuple>
#include <utility>

#include "data/random.hpp"
#include "training/fold_methods.hpp"

// Large groups are placed first, each in the fold that is shortest of its classes. Groups within a
// factor of two in size come in random order, so that seeds and repeats give different folds.
namespace shardboost {
namespace {

/// The rows of positive weight, group by group.
class GroupContents {
 public:
  GroupContents(const Groups& groups, const Labels& labels, bool stratified,
                const WatchedPool& pool)
      : starts_(groups.counted + 1) {
    for (Index row = 0; row < labels.rows(); ++row) {
      if (row % step == 0) pool.step();
      if (labels.counts(row)) ++starts_[groups.of_row[row] + 1];
    }
    std::partial_sum(starts_.begin(), starts_.end(), starts_.begin());
    if (stratified) gather_classes(groups, labels, pool);
  }

  [[nodiscard]] std::uint32_t size(std::int32_t group) const {
    return starts_[group + 1] - starts_[group];
  }

  /// Adds the group's rows to `rows_of_class`, which must be zero, and lists the classes it has.
  void count_classes(std::int32_t group, std::vector<double>& rows_of_class,
                     std::vector<std::uint16_t>& present) const {
    present.clear();
    if (classes_.empty()) return;
    for (std::uint32_t i = starts_[group]; i < starts_[group + 1]; ++i) {
      if (rows_of_class[classes_[i]]++ == 0) present.push_back(classes_[i]);
    }
  }

 private:
  static constexpr Index step = 4096;

  void gather_classes(const Groups& groups, const Labels& labels, const WatchedPool& pool) {
    classes_.resize(labels.counted_rows());
    std::vector<std::uint32_t> next = starts_;
    std::vector<double> targets(step);
    std::vector<std::uint32_t> places(step);
    for (Index first = 0; first < labels.rows(); first += step) {
      const Range rows{first, std::min(first + step, labels.rows())};
      pool.step();
      labels.read_targets(rows, targets.data());
      // In two loops, so that the cache misses of each overlap.
      for (Index row = rows.begin; row < rows.end; ++row) {
        if (labels.counts(row)) places[row - first] = next[groups.of_row[row]]++;
      }
      for (Index i = 0; i < rows.size(); ++i) {
        if (labels.counts(first + i)) classes_[places[i]] = static_cast<std::uint16_t>(targets[i]);
      }
    }
  }

  std::vector<std::uint32_t> starts_;
  /// Empty unless stratified.
  std::vector<std::uint16_t> classes_;
};

std::vector<std::int32_t> placing_order(const GroupContents& contents, std::int32_t count,
                                        std::uint64_t key) {
  std::array<std::vector<std::int32_t>, 32> by_magnitude;
  for (std::int32_t group = 0; group < count; ++group) {
    std::vector<std::int32_t>& peers = by_magnitude[std::countl_zero(contents.size(group))];
    peers.push_back(group);
    const std::uint64_t pick = (random::bits(key, group) * std::uint64_t{peers.size()}) >> 32U;
    std::swap(peers.back(), peers[pick]);
  }
  std::vector<std::int32_t> order;
  order.reserve(count);
  for (const auto& peers : by_magnitude) order.insert(order.end(), peers.begin(), peers.end());
  return order;
}

}  // namespace

Groups Groups::from_queries(const Labels& labels) {
  const Span<const Index> bounds = labels.query_bounds();
  Groups groups{.of_row = std::vector<std::int32_t>(labels.rows())};
  for (const bool counted : {true, false}) {
    for (Index query = 0; query + 1 < bounds.size(); ++query) {
      if (labels.counts(bounds[query]) != counted) continue;
      std::fill_n(&groups.of_row[bounds[query]], bounds[query + 1] - bounds[query], groups.count++);
    }
    if (counted) groups.counted = groups.count;
  }
  return groups;
}

void shuffle_groups(const Groups& groups, const Labels& labels, const Shuffle& shuffle,
                    const WatchedPool& pool, FoldIds ids) {
  const GroupContents contents(groups, labels, shuffle.stratified, pool);
  const Index classes = std::ssize(labels.classes());
  std::vector<Index> fold_rows(shuffle.folds);
  // The share of each class that each fold has so far.
  std::vector<double> shares(shuffle.folds * classes);
  std::vector<double> rows_of_class(classes);
  std::vector<std::uint16_t> present;
  std::vector<std::int32_t> fold_of(groups.count);
  for (const std::int32_t group : placing_order(contents, groups.counted, shuffle.key)) {
    if (group % 1024 == 0) pool.step();
    contents.count_classes(group, rows_of_class, present);
    // The least overlap adds the least to the chi-square of folds against classes.
    const auto cost = [&](int fold) {
      double overlap = 0;
      for (const auto label : present)
        overlap += rows_of_class[label] * shares[fold * classes + label];
      return std::pair(overlap, fold_rows[fold]);
    };
    int best = 0;
    auto least = cost(0);
    for (int fold = 1; fold < shuffle.folds; ++fold) {
      if (const auto next = cost(fold); next < least) std::tie(best, least) = std::pair(fold, next);
    }
    fold_of[group] = best;
    fold_rows[best] += contents.size(group);
    for (const auto label : present) {
      shares[best * classes + label] +=
          std::exchange(rows_of_class[label], 0) / static_cast<double>(labels.class_rows()[label]);
    }
  }
  for (std::int32_t group = groups.counted; group < groups.count; ++group) {
    fold_of[group] = group % shuffle.folds;
  }
  pool.run_ranges(labels.rows(), 1 << 16, [&](Range rows, int) {
    for (Index row = rows.begin; row < rows.end; ++row) ids[row] = fold_of[groups.of_row[row]];
  });
}

}  // namespace shardboost
