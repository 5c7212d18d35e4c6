#pragma once

#include <cstdint>
#include <type_traits>
#include <vector>

#include "shardboost/runtime/detail/launch_cpu.hpp"
#include "shardboost/runtime/error.hpp"
#include "shardboost/runtime/grid.hpp"
#include "shardboost/runtime/lambda.hpp"
#include "shardboost/runtime/stream.hpp"
#include "shardboost/runtime/totals.hpp"

#ifdef __CUDACC__
#include "shardboost/runtime/detail/launch_cuda.cuh"
#endif

/// Kernels that are written once and run on one stream's device, which must be current.
/// A kernel is a trivially copyable object with SB_HOST_DEVICE members.
namespace shardboost {
namespace detail::inline SB_COMPILER_NAMESPACE {

#ifdef __CUDACC__
inline void check_compiled_for(const Stream& /*stream*/) {}
#else
inline void check_compiled_for(const Stream& stream) {
  if (stream.native_handle() == nullptr) return;
  throw InputError("this kernel was compiled for the CPU only and cannot run on " +
                   stream.device().name() +
                   "; add its file to the target with shardboost_kernel_sources() in CMake");
}
#endif

/// Calls `launch(back_end, where)` with the stream's back end and what that back end launches on.
template <class Launch>
auto with_back_end(Stream& stream, const Launch& launch) {
#ifdef __CUDACC__
  if (stream.native_handle() != nullptr) return launch(CudaLaunch{}, stream);
#endif
  check_compiled_for(stream);
  stream.synchronize();  // Host threads start at once, so the stream's earlier work must be done.
  return launch(CpuLaunch{}, stream.pool());
}

}  // namespace detail::inline SB_COMPILER_NAMESPACE

inline namespace SB_COMPILER_NAMESPACE {

/// Calls `kernel(batch)(index)` over the grid. What `kernel(batch)` works out is shared by many
/// steps.
template <class Kernel>
void for_each(Stream& stream, Grid grid, const Kernel& kernel) {
  if (grid.batches == 0 || grid.count == 0) return;
  detail::with_back_end(stream, [&](auto back_end, auto& where) {
    back_end.for_each(where, grid, detail::version_for(back_end, kernel));
  });
}

/// Calls `kernel(batch)(index, total)` over the grid, with a `Kernel::Total` (some `Totals`), and
/// combines each batch's total into its `Total::count` words of `results`, in device memory.
template <class Kernel>
void reduce_each(Stream& stream, Grid grid, const Kernel& kernel, std::uint64_t* results) {
  if (grid.batches == 0 || grid.count == 0) return;
  detail::with_back_end(stream, [&](auto back_end, auto& where) {
    const auto& version = detail::version_for(back_end, kernel);
    using Total = typename std::remove_cvref_t<decltype(version)>::Total;
    back_end.template reduce_each<Total>(where, grid, version, results);
  });
}

/// Combines all values of `kernel(batch)(index)`, of any trivially copyable type, and waits for the
/// result. `combine` must be associative and commutative. An empty grid gives `if_empty`.
template <class T, class Kernel, class Combine>
T fold(Stream& stream, Grid grid, const Kernel& kernel, const T& if_empty, const Combine& combine) {
  static_assert(std::is_trivially_copyable_v<T> && std::is_default_constructible_v<T>);
  if (grid.batches == 0 || grid.count == 0) return if_empty;
  const auto partials = detail::with_back_end(stream, [&](auto back_end, auto& where) {
    return back_end.template fold<T>(where, grid, detail::version_for(back_end, kernel),
                                     detail::version_for(back_end, combine));
  });
  T result = partials.front().value;
  for (std::size_t part = 1; part < partials.size(); ++part) {
    result = combine(result, partials[part].value);
  }
  return result;
}

/// An exclusive prefix sum over a short list whose length only the device knows. For each index
/// below `kernel.count()`, `kernel.weigh(index)` gives a 64-bit weight and `kernel.place(index,
/// weight, sum)` gets the sum of the weights before it. `kernel.finish(total)` comes last.
template <class Kernel>
void scan(Stream& stream, const Kernel& kernel) {
  detail::with_back_end(stream, [&](auto back_end, auto& where) { back_end.scan(where, kernel); });
}

}  // namespace SB_COMPILER_NAMESPACE
}  // namespace shardboost
