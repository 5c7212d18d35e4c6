#pragma once

#include <memory>

#include "shardboost/custom.hpp"
#include "shardboost/runtime/launch.hpp"

namespace shardboost {
namespace detail {

template <class Loss>
struct CustomGradients {
  Loss loss;
  DeviceRows rows;

  SB_HOST_DEVICE auto operator()(Index output) const {
    return [*this, first = output * rows.pitch](Index row) {
      rows.gradients[first + row] = loss(rows.margins[first + row], rows.labels[row]);
    };
  }
};

}  // namespace detail

inline namespace SB_COMPILER_NAMESPACE {

/// An objective that runs on whichever device trains. `loss(margin, label)` takes two floats, gives
/// a `Gradient`, and is SB_HOST_DEVICE. For a GPU, add the calling file to its target with
/// `shardboost_kernel_sources()` in CMake.
template <class Loss>
std::shared_ptr<const CustomObjective> device_objective(Loss loss) {
  const auto launch = [loss](Stream& stream, const DeviceRows& rows) {
    for_each(stream, {rows.outputs, rows.count}, detail::CustomGradients<Loss>{loss, rows});
  };
  return std::make_shared<CustomObjective>(CustomObjective{.on_device = launch});
}

}  // namespace SB_COMPILER_NAMESPACE
}  // namespace shardboost
