#include <fmt/core.h>

#include <algorithm>

#include "data/text.hpp"
#include "training/fold_methods.hpp"

namespace shardboost {
namespace {

/// What one fold has among the rows of positive weight.
struct Coverage {
  bool tests = false;
  bool trains = false;
  /// The first class that it does not train on.
  std::optional<Index> absent_class;
};

/// Stops as soon as it has seen all that it looks for, which is usually in the first rows.
Coverage cover(const FoldPlan& plan, int fold, const Labels& labels) {
  constexpr Index step = 4096;
  std::vector<Role> roles(step);
  std::vector<double> classes(step);
  std::vector<bool> seen(std::max<std::size_t>(labels.classes().size(), 1));
  Index unseen = std::ssize(seen);
  Coverage coverage;
  for (Index first = 0; first < labels.rows() && (unseen > 0 || !coverage.tests); first += step) {
    const Range rows{first, std::min(first + step, labels.rows())};
    plan.read_roles(fold, rows, roles.data());
    if (!labels.classes().empty()) labels.read_targets(rows, classes.data());
    for (Index i = 0; i < rows.size(); ++i) {
      if (roles[i] == unused || !labels.counts(first + i)) continue;
      if (roles[i] == tested) {
        coverage.tests = true;
      } else if (const auto label = static_cast<std::size_t>(classes[i]); !seen[label]) {
        seen[label] = coverage.trains = true;
        --unseen;
      }
    }
  }
  if (unseen > 0) coverage.absent_class = std::find(seen.begin(), seen.end(), false) - seen.begin();
  return coverage;
}

/// The first row that the fold treats otherwise than the row before it in the same query.
std::optional<Index> find_cut(const FoldPlan& plan, int fold, Span<const Index> bounds) {
  std::vector<Role> roles;
  for (Index query = 0; query + 1 < bounds.size(); ++query) {
    const Range rows{bounds[query], bounds[query + 1]};
    roles.resize(rows.size());
    plan.read_roles(fold, rows, roles.data());
    const auto last = std::ranges::adjacent_find(roles, std::not_equal_to());
    if (last != roles.end()) return rows.begin + (last - roles.begin()) + 1;
  }
  return {};
}

std::optional<std::string> rare_classes(const Labels& labels, int folds) {
  const std::vector<Index>& rows = labels.class_rows();
  const auto rare = std::ranges::count_if(rows, [&](Index n) { return n < folds; });
  if (rare == 0) return {};
  const auto rarest = std::ranges::min_element(rows);
  return fmt::format(
      "the class {} has {} of the rows, fewer than the {} folds{}; some folds cannot test it",
      quote(labels.classes()[rarest - rows.begin()]), *rarest, folds,
      rare > 1 ? fmt::format(" (so do {} more)", rare - 1) : "");
}

}  // namespace

void check_plan(const FoldPlan& plan, const Labels& labels, const WatchedPool& pool,
                const FoldPlan::Warn& warn) {
  std::vector<Coverage> coverage(plan.count());
  std::vector<std::optional<Index>> cuts(plan.count());
  pool.run(plan.count(), [&](Index fold, int) {
    coverage[fold] = cover(plan, static_cast<int>(fold), labels);
    cuts[fold] = find_cut(plan, static_cast<int>(fold), labels.query_bounds());
  });

  std::optional<std::string> warning = rare_classes(labels, plan.count() / plan.repeats());
  for (int fold = 0; fold < plan.count(); ++fold) {
    const auto [tests, trains, absent_class] = coverage[fold];
    if (const std::optional<Index> row = cuts[fold]) {
      throw CellError(CellError::Source::data, *row, "",
                      fmt::format("fold {} parts this row from the rest of its query; all rows of "
                                  "a query must be in the same group and folds",
                                  fold));
    }
    if (!tests || !trains) {
      throw InputError(fmt::format("fold {} has no rows{} to {}", fold,
                                   labels.weighted() ? " of positive weight" : "",
                                   tests ? "train on" : "test"));
    }
    if (absent_class && !warning) {
      warning = fmt::format("fold {} trains on no row of the class {}, so it cannot predict it",
                            fold, quote(labels.classes()[*absent_class]));
    }
  }
  if (warning && warn) warn(*warning);
}

}  // namespace shardboost
