#pragma once

#include <cstddef>
#include <vector>

#include "runtime/collective/call.hpp"

namespace shardboost::detail {

/// One shard's part in a collective.
struct Transfer {
  Call call;
  /// Null for a shard whose leader holds its data.
  std::byte* data = nullptr;
  /// Unless it reduces: the byte at which each rank's part starts, and last where they end.
  const std::vector<Index>* bounds = nullptr;

  [[nodiscard]] bool reduces() const { return call.kind == Call::Kind::all_reduce; }
  [[nodiscard]] Numbers numbers() const { return {{data, call.bytes}, call.type}; }
  [[nodiscard]] Range part(Index rank) const {
    const auto first = static_cast<std::size_t>(rank);
    return {(*bounds)[first], (*bounds)[first + 1]};
  }
};

}  // namespace shardboost::detail
