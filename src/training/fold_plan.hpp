#pragma once

#include <cstdint>
#include <functional>
#include <string>
#include <vector>

#include "data/labels.hpp"
#include "shardboost/folds.hpp"
#include "training/watched_pool.hpp"

namespace shardboost {

/// What a fold does with a row: `tested`, `unused`, or else how many times it trains on it.
using Role = std::int8_t;
inline constexpr Role tested = -1;
inline constexpr Role unused = 0;

/// The folds of one table. Every fold trains on and tests some row of positive weight.
/// Borrows nothing.
class FoldPlan {
 public:
  using Warn = std::function<void(const std::string&)>;

  /// Throws InputError or CellError for folds that cannot be made. Warns of rare classes, unless
  /// `warn` is null. The labels and the columns must have all rows of the table.
  FoldPlan(const Folds& folds, const Labels& labels, std::uint64_t seed, ThreadPool& threads,
           const Warn& warn, const std::function<void()>& on_step = nullptr);

  /// Repeats included: the folds of the first repeat come first.
  [[nodiscard]] int count() const { return per_repeat_ * repeats_; }
  [[nodiscard]] int repeats() const { return repeats_; }
  /// Safe from many threads.
  void read_roles(int fold, Range rows, Role* out) const;
  /// `rows` for each repeat: the first fold that tests the row, counted within the repeat, or -1.
  [[nodiscard]] const std::vector<std::int32_t>& fold_ids() const { return ids_; }
  /// Such as "5 stratified folds".
  [[nodiscard]] const std::string& describe() const { return description_; }

 private:
  void deal(const Folds& folds, const Labels& labels, std::uint64_t seed, const WatchedPool& pool);
  void take_splits(const std::vector<RowSplit>& splits, const WatchedPool& pool);

  Index rows_;
  int per_repeat_;
  int repeats_;
  std::string description_;
  std::vector<std::int32_t> ids_;
  /// With time-ordered folds, the first that trains on each row.
  std::vector<std::int32_t> first_training_fold_;
  /// With given splits, `rows_` for each fold. With neither, a fold trains on all it does not test.
  std::vector<Role> roles_;
};

}  // namespace shardboost
