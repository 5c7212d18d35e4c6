#pragma once

#include <optional>
#include <utility>

#include "runtime/cluster/peers.hpp"
#include "shardboost/resources.hpp"

namespace shardboost {

/// Returns what `work` does. An exception from it on any process of the cluster ends it on all.
template <class Work>
auto together(const Resources& resources, const Work& work) {
  std::optional<decltype(work())> result;
  Peers(resources.cluster).run([&] { result.emplace(work()); });
  return std::move(*result);  // NOLINT(bugprone-unchecked-optional-access): `run` has set it.
}

}  // namespace shardboost
