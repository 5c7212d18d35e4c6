#pragma once

#include "model/walk.hpp"
#include "shardboost/runtime/thread_pool.hpp"
#include "tree/growth.hpp"

/// See TreeKernels.
namespace shardboost::cpu {

void list_rows(const Growth& growth, ThreadPool& pool);
void route_rows(const Growth& growth, ThreadPool& pool);

/// Does what `add_trees` does for one round, a node at a time. Where nodes look their bins up in
/// different ways, that is far quicker than a row at a time.
void route_to_leaves(Stream& stream, const Walk& walk);

}  // namespace shardboost::cpu
