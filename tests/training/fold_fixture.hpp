#pragma once

#include <gmock/gmock.h>

#include <algorithm>
#include <string>
#include <vector>

#include "support/column_fixture.hpp"
#include "support/refusal.hpp"
#include "training/fold_plan.hpp"

namespace shardboost {

class FoldFixture : public ColumnFixture {
 protected:
  using Ids = std::vector<std::int32_t>;

  /// The table has as many rows as the column that was made last.
  FoldPlan plan(const Folds& folds, const Column& target,
                const std::optional<Column>& weight = {}) {
    ThreadPool pool(threads);
    return {folds, Labels::for_training(labelled(target, weight), {}, pool), seed, pool,
            [this](const std::string& warning) { warnings.push_back(warning); }};
  }

  std::string refused(const Folds& folds, const Column& target,
                      const std::optional<Column>& weight = {}) {
    return refusal([&] { return plan(folds, target, weight); });
  }

  Column quantity(Index rows) {
    return generated("y", rows, [](Index row) { return 0.5 * static_cast<double>(row); });
  }

  /// A line for each fold: `T` for a tested row, `.` for an unused one, else its count.
  static std::vector<std::string> picture(const FoldPlan& plan) {
    const Index rows = std::ssize(plan.fold_ids()) / plan.repeats();
    std::vector<std::string> lines(plan.count());
    for (int fold = 0; fold < plan.count(); ++fold) {
      for (Index row = 0; row < rows; ++row) {
        Role role = 0;
        plan.read_roles(fold, {row, row + 1}, &role);
        lines[fold] += role == tested ? "T" : role == unused ? "." : std::to_string(role);
      }
    }
    return lines;
  }

  /// The largest fold less the smallest, counting the chosen rows.
  template <class Chosen>
  static Index spread(const Ids& ids, int folds, Chosen chosen) {
    std::vector<Index> sizes(folds);
    for (Index row = 0; row < std::ssize(ids); ++row) sizes.at(ids[row]) += chosen(row) ? 1 : 0;
    return std::ranges::max(sizes) - std::ranges::min(sizes);
  }

  int threads = 2;
  std::uint64_t seed = 0;
  std::vector<std::string> warnings;
};

}  // namespace shardboost
