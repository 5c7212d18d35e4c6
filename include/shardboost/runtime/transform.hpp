#pragma once

#include <algorithm>
#include <cstdint>
#include <type_traits>
#include <utility>
#include <vector>

#include "shardboost/runtime/detail/row_launch.hpp"
#include "shardboost/runtime/error.hpp"

namespace shardboost {
namespace detail {

/// Keeps the lowest rejected row with its code, as the largest of words that count rows downwards.
struct FirstRejection {
  using Total = Totals<ReduceOp::max, 1>;

  SB_HOST_DEVICE static void add(Total& total, RowStatus status, Row row) {
    total.add(0,
              status.rejected ? ~static_cast<std::uint64_t>(row.global()) << 8 | status.code : 0);
  }

  static void throw_if_any(const std::vector<Total>& totals) {
    std::uint64_t word = 0;
    for (const Total& total : totals) word = std::max(word, total.words[0]);
    if (word != 0) throw KernelError(static_cast<Index>(~word >> 8), static_cast<int>(word & 0xff));
  }
};

template <class Functor>
struct MapElements {
  Functor functor;

  template <class Out, class... In>
  SB_HOST_DEVICE void operator()(Index index, Span<Out> out, Span<In>... in) const {
    out[index] = functor(in[index]...);
  }
};

inline namespace SB_COMPILER_NAMESPACE {

template <class Functor, class... Arguments>
void transform_rows(Rows rows, StepUnit unit, const Functor& functor, Arguments... arguments) {
  using Result = RowResult<Functor, Arguments...>;
  if constexpr (std::is_void_v<Result>) {
    const auto launch = [](ShardId, Stream& stream, Grid grid, const auto& step) {
      for_each(stream, grid, one_batch(step));
    };
    const RowPlan plan = plan_rows(rows, unit, arguments...);
    launch_rows(plan, false, functor, launch, arguments...);
  } else {
    static_assert(std::is_same_v<Result, RowStatus>, "the functor must return void or RowStatus");
    FirstRejection::throw_if_any(
        tally_rows<FirstRejection>(rows, unit, functor, std::move(arguments)...));
  }
}

}  // namespace SB_COMPILER_NAMESPACE
}  // namespace detail

inline namespace SB_COMPILER_NAMESPACE {

/// Calls `functor(row, spans...)` for each of the independent rows, on all shards at once. The Row
/// and the spans, one for each vector, are local to the shard. A const vector arrives as
/// `Span<const T>` and is only read; any other as `Span<T>`. See also `overwrite` and `resharded`.
///
/// GPUs may still be at work when it returns; whatever uses the vectors next waits for them. If the
/// functor returns a RowStatus, the call waits, and after all rows have run throws KernelError for
/// the first rejected one. Throws InputError, before it changes anything, unless every vector has
/// one group for each row, and has it on the same shard. If a device has no room for the vectors,
/// it throws DeviceError before any row runs.
template <class Functor, class... Vectors>
void transform(Rows rows, const Functor& functor, Vectors&&... vectors) {
  detail::transform_rows(rows, detail::StepUnit::row, functor, detail::argument(vectors)...);
}

/// Sets `out[i] = functor(inputs[i]...)` for every element. `out` may also be an input.
template <class T, class Functor, class... Vectors>
void transform_elements(ShardedVector<T>& out, const Functor& functor, Vectors&&... inputs) {
  const auto map = []<class Version>(const Version& version) {
    return detail::MapElements<Version>{version};
  };
  detail::transform_rows(detail::rows_of(out), detail::StepUnit::element,
                         detail::wrap_each(functor, map), overwrite(out),
                         detail::argument(inputs).only_read()...);
}

}  // namespace SB_COMPILER_NAMESPACE
}  // namespace shardboost
