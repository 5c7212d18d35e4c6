#pragma once

#include <cstdint>
#include <vector>

#include "shardboost/runtime/buffer.hpp"
#include "training/shard_rows.hpp"

namespace shardboost {

/// What some folds do with each of a shard's rows, in device memory.
struct RowRoles {
  RowRoles(Stream& stream, const Problem& problem, const ShardRows& rows,
           const std::vector<int>& folds);

  /// A pitch of rows for each fold.
  Buffer<Role> roles;
  /// For each fold and held-out set, the positions of its rows, ascending.
  std::vector<std::vector<Buffer<std::uint32_t>>> held_out;
};

}  // namespace shardboost
