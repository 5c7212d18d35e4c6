#pragma once

#include <optional>
#include <vector>

#include "shardboost/runtime/detail/row_launch.hpp"
#include "shardboost/runtime/exact_sum.hpp"

namespace shardboost {

struct Plus {
  template <class T>
  SB_HOST_DEVICE constexpr T operator()(const T& a, const T& b) const {
    return a + b;
  }
};

namespace detail {

struct ElementAt {
  template <class T>
  SB_HOST_DEVICE T operator()(Index index, Span<const T> elements) const {
    return elements[index];
  }
};

template <class Real>
struct AddExactly {
  using Total = ExactSum<Real>;

  SB_HOST_DEVICE static void add(Total& total, Real value, Row /*row*/) { total.add_value(value); }
};

inline namespace SB_COMPILER_NAMESPACE {

template <class Functor, class T, class Combine, class... Arguments>
T fold_rows(Rows rows, StepUnit unit, const Functor& functor, T initial, const Combine& combine,
            Arguments... arguments) {
  const RowPlan plan = plan_rows(rows, unit, arguments...);
  std::vector<std::optional<T>> by_shard(plan.devices().shards().size());
  const auto launch = [&](ShardId shard, Stream& stream, Grid grid, const auto& step) {
    by_shard[shard.index()] = fold(stream, grid, one_batch(step), initial, combine);
  };
  launch_rows(plan, true, functor, launch, arguments...);
  for (const std::optional<T>& value : by_shard) {
    if (value) initial = combine(initial, *value);
  }
  return initial;
}

template <class Functor, class... Arguments>
double sum_rows(Rows rows, StepUnit unit, const Functor& functor, const Arguments&... arguments) {
  using Real = RowResult<Functor, Arguments...>;
  ExactSum<Real> sum;
  for (const auto& part : tally_rows<AddExactly<Real>>(rows, unit, functor, arguments...)) {
    sum.merge(part);
  }
  return sum.value();
}

}  // namespace SB_COMPILER_NAMESPACE
}  // namespace detail

inline namespace SB_COMPILER_NAMESPACE {

/// Calls the functor as `transform` does, so it may also write, and combines `initial` with what it
/// returns for each row, as values of type T. `combine` must be associative and commutative. The
/// order, and with it the rounding of floats, depends on the devices and the distribution.
template <class Functor, class T, class Combine, class... Vectors>
T transform_reduce(Rows rows, const Functor& functor, T initial, const Combine& combine,
                   Vectors&&... vectors) {
  return detail::fold_rows(rows, detail::StepUnit::row, functor, initial, combine,
                           detail::argument(vectors)...);
}

/// Combines `initial` with every element, in the same way.
template <class Element, class T, class Combine = Plus>
T reduce(const ShardedVector<Element>& vector, T initial, const Combine& combine = {}) {
  return detail::fold_rows(detail::rows_of(vector), detail::StepUnit::element, detail::ElementAt{},
                           initial, combine, detail::argument(vector));
}

/// The nearest double to the true sum of the floats or doubles that the functor returns, and so the
/// same bits on any devices and under any distribution.
template <class Functor, class... Vectors>
double transform_exact_sum(Rows rows, const Functor& functor, Vectors&&... vectors) {
  return detail::sum_rows(rows, detail::StepUnit::row, functor, detail::argument(vectors)...);
}

/// The same for the elements.
template <class Real>
double exact_sum(const ShardedVector<Real>& vector) {
  return detail::sum_rows(detail::rows_of(vector), detail::StepUnit::element, detail::ElementAt{},
                          detail::argument(vector));
}

}  // namespace SB_COMPILER_NAMESPACE
}  // namespace shardboost
