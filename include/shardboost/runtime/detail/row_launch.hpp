#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <mutex>
#include <utility>
#include <vector>

#include "shardboost/runtime/argument.hpp"
#include "shardboost/runtime/detail/each_shard.hpp"
#include "shardboost/runtime/detail/row_plan.hpp"
#include "shardboost/runtime/launch.hpp"

/// Turns a functor over sharded vectors into one batched launch on each shard.
namespace shardboost::detail {

/// One vector's elements on one shard. `Position` tells apart those of the same type.
template <std::size_t Position, class Elements, bool IsRead>
struct Operand {
  Elements span;
  Index width;

  SB_HOST_DEVICE void prefetch_step([[maybe_unused]] Index step) const {
    if constexpr (IsRead) prefetch(span.data() + step * width);
  }
};

template <class Functor, class... Operands>
struct RowStep : Operands... {  // NOLINT(misc-multiple-inheritance): a tuple that GPUs can use.
  Functor functor;
  Index shard_begin;

  SB_HOST_DEVICE auto operator()(Index local) const {
    return functor(Row(local, shard_begin), static_cast<const Operands&>(*this).span...);
  }

  SB_HOST_DEVICE void prefetch([[maybe_unused]] Index local) const {
    (static_cast<const Operands&>(*this).prefetch_step(local), ...);
  }
};

template <class Step>
struct OneBatch {
  Step step;

  SB_HOST_DEVICE const Step& operator()(Index /*batch*/) const { return step; }
};

template <class Steps>
auto one_batch(const Steps& steps) {
  return wrap_each(steps, []<class Step>(const Step& step) { return OneBatch<Step>{step}; });
}

/// Has `Tally::add(total, result, row)` gather the results of the steps from `first` on.
template <class Tally, class Step>
struct TallyKernel {
  using Total = typename Tally::Total;
  Step step;
  Index first;

  SB_HOST_DEVICE const TallyKernel& operator()(Index /*batch*/) const { return *this; }
  SB_HOST_DEVICE void operator()(Index index, Total& total) const {
    Tally::add(total, step(first + index), Row(first + index, step.shard_begin));
  }
  SB_HOST_DEVICE void prefetch(Index index) const { step.prefetch(first + index); }
};

template <class T>
Index rows_of(const ShardedVector<T>& vector) {
  return vector.size() / vector.distribution().group_size();
}

template <class Functor, class... Arguments>
using RowResult = std::decay_t<decltype(std::declval<const Functor&>()(
    std::declval<Row>(), std::declval<Arguments>().span(ShardId(0))...))>;

template <class Functor, std::size_t... Positions, class... Arguments>
auto row_step(const RowPlan& plan, ShardId shard, const Functor& functor,
              std::index_sequence<Positions...> /*positions*/, const Arguments&... arguments) {
  // Reading comes first, in case the same vector is also overwritten.
  ((Arguments::is_read ? static_cast<void>(arguments.vector().read(shard)) : void()), ...);
  return RowStep<Functor,
                 Operand<Positions, decltype(arguments.span(shard)), Arguments::is_read>...>{
      {arguments.span(shard), plan.width(arguments.vector().distribution())}...,
      functor,
      plan.steps(shard).begin};
}

inline const Distribution* first_distribution() { return nullptr; }

template <class First, class... Rest>
const Distribution* first_distribution(const First& first, const Rest&... /*rest*/) {
  return &first.vector().distribution();
}

inline namespace SB_COMPILER_NAMESPACE {

/// Checks all arguments, and only then reshards those that asked for it.
template <class... Arguments>
RowPlan plan_rows(Rows rows, StepUnit unit, Arguments&... arguments) {
  RowPlan plan(rows, unit, first_distribution(arguments...));
  for (const ShardId shard : plan.devices().shards()) {
    check_compiled_for(plan.devices().stream(shard));
  }
  if constexpr (sizeof...(Arguments) > 0) {
    const bool in_place[] = {
        plan.admit(arguments.vector().distribution(), arguments.vector().size(),
                   Arguments::is_read ? sizeof(*arguments.span(ShardId(0)).data()) : 0,
                   arguments.may_reshard())...};
    int position = 0;
    ((in_place[position++] ? void() : arguments.reshard_like(plan.distribution())), ...);
  }
  return plan;
}

/// Calls `launch(shard, stream, grid, step)` for each shard that has rows.
template <class Functor, class Launch, class... Arguments>
void launch_rows(const RowPlan& plan, bool waits, const Functor& functor, const Launch& launch,
                 const Arguments&... arguments) {
  const DeviceSet& devices = plan.devices();
  // No shard starts, and no vector gives up its values, until all have their memory.
  for ([[maybe_unused]] const ShardId shard : devices.shards()) {
    (arguments.vector().reserve(shard), ...);
  }
  const bool blocks =
      waits || std::any_of(devices.shards().begin(), devices.shards().end(), [&](ShardId shard) {
        return devices.stream(shard).native_handle() == nullptr ||
               ((Arguments::is_read && arguments.vector().needs_upload(shard)) || ...);
      });
  on_each_shard(devices, blocks, [&](ShardId shard, Stream& stream) {
    const Index steps = plan.steps(shard).size();
    if (steps == 0) return;
    const auto step_of = [&](const auto& version) {
      return row_step(plan, shard, version, std::index_sequence_for<Arguments...>(), arguments...);
    };
    launch(shard, stream, plan.grid(stream, steps), wrap_each(functor, step_of));
  });
}

/// Reduces the functor's results to integer totals: one for each shard, or more for a long shard.
template <class Tally, class Functor, class... Arguments>
std::vector<typename Tally::Total> tally_rows(Rows rows, StepUnit unit, const Functor& functor,
                                              Arguments... arguments) {
  using Total = typename Tally::Total;
  const RowPlan plan = plan_rows(rows, unit, arguments...);
  std::vector<Total> totals;
  std::mutex mutex;
  ShardedVector<std::uint64_t> scratch(plan.devices().size() * Total::count,
                                       Distribution::block(plan.devices()));
  for (const ShardId shard : plan.devices().shards()) scratch.reserve(shard);
  const auto launch = [&](ShardId shard, Stream& stream, Grid grid, const auto& steps) {
    constexpr Index most_in_a_total = Index{1} << 31;
    const Span<std::uint64_t> words = scratch.overwrite(shard);
    for (Index first = 0; first < grid.count; first += most_in_a_total) {
      Grid slice = grid;
      slice.count = std::min(most_in_a_total, grid.count - first);
      const auto tally = [&]<class Step>(const Step& step) {
        return TallyKernel<Tally, Step>{step, first};
      };
      Total total;
      stream.zero(words.data(), sizeof total.words);
      reduce_each(stream, slice, wrap_each(steps, tally), words.data());
      stream.download(total.words, words.data(), sizeof total.words);
      const std::lock_guard lock(mutex);
      totals.push_back(total);
    }
  };
  launch_rows(plan, true, functor, launch, arguments...);
  return totals;
}

}  // namespace SB_COMPILER_NAMESPACE
}  // namespace shardboost::detail
