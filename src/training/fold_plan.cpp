#include "training/fold_plan.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <limits>

#include "data/random.hpp"
#include "data/text.hpp"
#include "shardboost/suggest.hpp"
#include "training/fold_methods.hpp"

namespace shardboost {
namespace {

using Method = Folds::Method;

constexpr std::array<std::string_view, 4> method_names{"auto", "shuffled", "stratified", "modulo"};
constexpr int max_folds = 100'000;
constexpr Index grain = 1 << 16;

void refuse_contradictions(const Folds& folds) {
  std::vector<std::string_view> sources;
  if (folds.group) sources.emplace_back("a group");
  if (folds.time) sources.emplace_back("a time");
  if (folds.column) sources.emplace_back("a fold column");
  if (!folds.splits.empty()) sources.emplace_back("lists of rows");
  if (sources.size() > 1) {
    throw InputError(fmt::format("folds cannot follow both {} and {}; give one of them", sources[0],
                                 sources[1]));
  }
  if (folds.gap != 0 && !folds.time) throw InputError("a gap needs a time to order the folds by");
  if (folds.method == Method::modulo && folds.repeats > 1) {
    throw InputError("modulo folds cannot be repeated, since every repeat would be the same");
  }
  if (sources.empty() || folds.group) return;
  const auto refuse = [&](std::string_view option) {
    throw InputError(fmt::format("folds from {} take no {}; leave it out", sources[0], option));
  };
  if (folds.method != Method::automatic) refuse("fold method");
  if (folds.repeats > 1) refuse("number of repeats");
  if (folds.count && !folds.time) refuse("number of folds");
}

void refuse_bad_numbers(const Folds& folds) {
  const int count = folds.count.value_or(Folds::default_count);
  if (count < 2) throw InputError(fmt::format("folds must be 2 or more, not {}", count));
  if (folds.repeats < 1) {
    throw InputError(fmt::format("repeats must be 1 or more, not {}", folds.repeats));
  }
  if (Index{count} * folds.repeats > max_folds) {
    throw InputError(fmt::format("there can be at most {} folds, repeats included", max_folds));
  }
  if (!std::isfinite(folds.gap) || folds.gap < 0) {
    throw InputError(fmt::format("the gap must be a finite number, 0 or more, not {}", folds.gap));
  }
}

void require_enough(Index available, std::string_view units, int folds, const Labels& labels) {
  if (available >= folds) return;
  throw InputError(fmt::format(
      "{0} folds need at least {0} {1}{2}, but the data has {3}; use fewer folds or more {1}",
      folds, units, labels.weighted() ? " of positive weight" : "", available));
}

/// `roles` starts as `unused`.
void mark_split(const RowSplit& split, Index fold, Span<Role> roles) {
  const auto refusal = [&](Index row, std::string_view problem) {
    return InputError(fmt::format("fold {} lists the row {} {}", fold, row, problem));
  };
  const auto role_of = [&](Index row) -> Role& {
    if (row >= 0 && row < roles.size()) return roles[row];
    throw refusal(row, fmt::format("but the rows are 0 to {}", roles.size() - 1));
  };
  for (const Index row : split.train) {
    Role& role = role_of(row);
    if (role == std::numeric_limits<Role>::max()) {
      throw refusal(row, fmt::format("more than {} times; give it a weight instead", role));
    }
    ++role;
  }
  for (const Index row : split.test) {
    Role& role = role_of(row);
    if (role == tested) throw refusal(row, "twice for testing");
    if (role != unused) throw refusal(row, "both for training and for testing");
    role = tested;
  }
}

}  // namespace

std::string_view Folds::method_name(Method method) {
  return method_names[static_cast<std::size_t>(method)];
}

Method Folds::parse_method(std::string_view name) {
  const auto* const found = std::ranges::find(method_names, name);
  if (found != method_names.end()) return static_cast<Method>(found - method_names.begin());
  const std::vector<std::string> names(method_names.begin(), method_names.end());
  throw InputError(fmt::format("the fold method must be one of {}, not {}{}", quote_some(names),
                               quote(name), did_you_mean(name, names)));
}

FoldPlan::FoldPlan(const Folds& folds, const Labels& labels, std::uint64_t seed,
                   ThreadPool& threads, const Warn& warn, const std::function<void()>& on_step)
    : rows_(labels.rows()),
      per_repeat_(folds.count.value_or(Folds::default_count)),
      repeats_(folds.repeats) {
  const WatchedPool pool(threads, on_step);
  refuse_bad_numbers(folds);
  refuse_contradictions(folds);
  ids_.assign(rows_ * repeats_, -1);
  if (!folds.splits.empty()) {
    take_splits(folds.splits, pool);
    description_ = fmt::format("{} given fold{}", per_repeat_, per_repeat_ == 1 ? "" : "s");
  } else if (folds.column) {
    per_repeat_ = read_fold_column(*folds.column, labels, pool, ids_);
    description_ = fmt::format("{} fold{} from a column", per_repeat_, per_repeat_ == 1 ? "" : "s");
  } else if (folds.time) {
    first_training_fold_ = order_by_time(*folds.time, folds.gap, per_repeat_, labels, pool, ids_);
    description_ = fmt::format("{} time-ordered folds", per_repeat_);
    if (folds.gap > 0) description_ += " with a gap of " + number_text(folds.gap);
  } else {
    deal(folds, labels, seed, pool);
  }
  check_plan(*this, labels, pool, warn);
}

void FoldPlan::deal(const Folds& folds, const Labels& labels, std::uint64_t seed,
                    const WatchedPool& pool) {
  const bool has_classes = !labels.classes().empty();
  Method method = folds.method;
  if (method == Method::automatic) method = has_classes ? Method::stratified : Method::shuffled;
  if (method == Method::stratified && !has_classes) {
    throw InputError(fmt::format("stratified folds need classes, and the objective {} has none",
                                 name(labels.objective())));
  }

  std::optional<Groups> groups;
  const std::string_view units = folds.group ? "groups" : "queries";
  if (folds.group) {
    groups = Groups::from_column(*folds.group, labels, "group", pool);
  } else if (!labels.query_bounds().empty()) {
    groups = Groups::from_queries(labels);
  }
  require_enough(labels.counted_rows(), "rows", per_repeat_, labels);
  if (groups) require_enough(groups->counted, units, per_repeat_, labels);

  Shuffle shuffle{per_repeat_, method == Method::stratified,
                  random::key_for(seed, random::Purpose::folds)};
  for (int repeat = 0; repeat < repeats_; ++repeat, shuffle.key = random::mix(shuffle.key)) {
    const FoldIds ids = FoldIds(ids_).subspan(repeat * rows_, rows_);
    if (method == Method::modulo) {
      pool.run_ranges(rows_, grain, [&](Range rows, int) {
        for (Index row = rows.begin; row < rows.end; ++row) {
          ids[row] = (groups ? groups->of_row[row] : static_cast<std::int32_t>(row)) % per_repeat_;
        }
      });
    } else if (groups) {
      shuffle_groups(*groups, labels, shuffle, pool, ids);
    } else {
      shuffle_rows(labels, shuffle, pool, ids);
    }
  }

  description_ = fmt::format("{} {} folds", per_repeat_, Folds::method_name(method));
  if (groups) description_ += fmt::format(" of whole {}", units);
  if (repeats_ > 1) description_ += fmt::format(", repeated {} times", repeats_);
}

void FoldPlan::take_splits(const std::vector<RowSplit>& splits, const WatchedPool& pool) {
  per_repeat_ = static_cast<int>(splits.size());
  roles_.assign(rows_ * per_repeat_, unused);
  // In order, so that the error is always that of the first bad fold.
  for (Index fold = 0; fold < per_repeat_; ++fold) {
    pool.step();
    mark_split(splits[fold], fold, Span<Role>(roles_).subspan(fold * rows_, rows_));
  }
  pool.run_ranges(rows_, grain, [&](Range rows, int) {
    for (int fold = per_repeat_ - 1; fold >= 0; --fold) {
      for (Index row = rows.begin; row < rows.end; ++row) {
        if (roles_[fold * rows_ + row] == tested) ids_[row] = fold;
      }
    }
  });
}

void FoldPlan::read_roles(int fold, Range rows, Role* out) const {
  constexpr Role trained = 1;
  if (!roles_.empty()) {
    std::copy_n(roles_.begin() + fold * rows_ + rows.begin, rows.size(), out);
    return;
  }
  const auto ids = ids_.begin() + fold / per_repeat_ * rows_;
  const int own = fold % per_repeat_;
  if (first_training_fold_.empty()) {
    std::transform(ids + rows.begin, ids + rows.end, out,
                   [own](std::int32_t id) { return id == own ? tested : trained; });
  } else {
    std::transform(ids + rows.begin, ids + rows.end, first_training_fold_.begin() + rows.begin, out,
                   [own](std::int32_t id, std::int32_t first) {
                     return id == own ? tested : (own >= first ? trained : unused);
                   });
  }
}

}  // namespace shardboost
