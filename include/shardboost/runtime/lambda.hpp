#pragma once

#include <utility>

#include "shardboost/runtime/config.hpp"

/// `SB_LAMBDA((float x) { return a * x; })` is `[=] SB_HOST_DEVICE(float x) { return a * x; }`, but
/// at full speed on the CPU. There nvcc calls the plain form through a function pointer, which is
/// neither inlined nor vectorised, so this one compiles the body once for each back end.
#ifdef __CUDACC__
#define SB_LAMBDA(...) ::shardboost::detail::twins([=] __VA_ARGS__, [=] SB_HOST_DEVICE __VA_ARGS__)
#else
#define SB_LAMBDA(...) [=] __VA_ARGS__
#endif

namespace shardboost::detail {

/// Two functors that do the same. The type of the first must not reach a GPU kernel.
template <class OnCpu, class OnGpu>
struct Twins {
  OnCpu on_cpu;
  OnGpu on_gpu;

  template <class... Arguments>
  auto operator()(Arguments&&... arguments) const {
    return on_cpu(std::forward<Arguments>(arguments)...);
  }
};

template <class OnCpu, class OnGpu>
Twins<OnCpu, OnGpu> twins(OnCpu on_cpu, OnGpu on_gpu) {
  return {std::move(on_cpu), std::move(on_gpu)};
}

/// `wrap(functor)`; for twins, twins of that.
template <class Functor, class Wrap>
auto wrap_each(const Functor& functor, const Wrap& wrap) {
  return wrap(functor);
}

template <class OnCpu, class OnGpu, class Wrap>
auto wrap_each(const Twins<OnCpu, OnGpu>& functor, const Wrap& wrap) {
  return twins(wrap(functor.on_cpu), wrap(functor.on_gpu));
}

/// The functor itself, or the twin that is meant for the back end.
template <class BackEnd, class Functor>
const Functor& version_for(BackEnd /*back_end*/, const Functor& functor) {
  return functor;  // NOLINT(bugprone-return-const-ref-from-parameter): used within the launch.
}

template <class BackEnd, class OnCpu, class OnGpu>
const auto& version_for(BackEnd /*back_end*/, const Twins<OnCpu, OnGpu>& functor) {
  if constexpr (BackEnd::is_gpu) {
    return functor.on_gpu;
  } else {
    return functor.on_cpu;
  }
}

}  // namespace shardboost::detail
