#pragma once

#include <cstdint>
#include <string_view>
#include <vector>

#include "data/labels.hpp"
#include "shardboost/runtime/span.hpp"
#include "training/fold_plan.hpp"

/// The parts of FoldPlan. None of their results depends on the number of threads, or on the values
/// in rows of weight zero.
namespace shardboost {

/// The fold that tests each row, or -1.
using FoldIds = Span<std::int32_t>;

struct Shuffle {
  int folds;
  bool stratified;
  std::uint64_t key;
};

/// Rows of positive weight, and those of each class if stratified, are dealt evenly.
void shuffle_rows(const Labels& labels, const Shuffle& shuffle, const WatchedPool& pool,
                  FoldIds ids);

/// Rows that stay together. Groups are numbered as they first appear in rows of positive weight,
/// and then in the others.
struct Groups {
  static Groups from_column(const Column& column, const Labels& labels, std::string_view role,
                            const WatchedPool& pool);
  static Groups from_queries(const Labels& labels);

  std::vector<std::int32_t> of_row;
  std::int32_t count = 0;
  /// Those with a row of positive weight.
  std::int32_t counted = 0;
};

/// Evens out the folds' rows of positive weight, and those of each class if stratified.
void shuffle_groups(const Groups& groups, const Labels& labels, const Shuffle& shuffle,
                    const WatchedPool& pool, FoldIds ids);

/// Returns the number of folds.
int read_fold_column(const Column& column, const Labels& labels, const WatchedPool& pool,
                     FoldIds ids);

/// Cuts the rows into `folds + 1` periods, and returns the first fold that trains on each row.
std::vector<std::int32_t> order_by_time(const Column& time, double gap, int folds,
                                        const Labels& labels, const WatchedPool& pool, FoldIds ids);

/// Throws for a fold that cuts a query or has nothing to train on or to test, and warns of classes
/// that folds lack.
void check_plan(const FoldPlan& plan, const Labels& labels, const WatchedPool& pool,
                const FoldPlan::Warn& warn);

}  // namespace shardboost
