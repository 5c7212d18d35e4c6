#pragma once

#include "runtime/cluster/peers.hpp"

namespace shardboost::cli {

/// A stretch of anything, from `begin / of` of it to `end / of`.
struct Portion {
  [[nodiscard]] bool is_whole() const { return begin == 0 && end == of; }

  /// Portions that meet give ranges that meet.
  [[nodiscard]] Range among(Index count) const {
    __extension__ using Wide = __int128;
    const auto at = [&](Index point) { return static_cast<Index>(Wide{count} * point / of); };
    return {at(begin), at(end)};
  }

  Index begin = 0;
  Index end = 1;
  Index of = 1;
};

/// The part of every table that this process reads. Those of all, in their order, are the whole.
struct Share {
  Peers peers{};
  Portion portion = {};
};

}  // namespace shardboost::cli
