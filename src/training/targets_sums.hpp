#pragma once

#include <cstdint>
#include <vector>

#include "shardboost/runtime/communicator.hpp"
#include "shardboost/runtime/launch.hpp"

namespace shardboost {

/// Reduces over the rows of all shards, and brings the words to the host.
template <class Kernel>
std::vector<std::uint64_t> reduce_globally(Shard shard, Grid grid, const Kernel& kernel) {
  Buffer<std::uint64_t> words(shard.stream, grid.batches * Kernel::Total::count);
  words.zero();
  reduce_each(shard.stream, grid, kernel, words.data());
  shard.communicator.all_reduce(words.span(), Kernel::Total::op);
  return words.download();
}

}  // namespace shardboost
