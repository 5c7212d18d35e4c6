#pragma once

#include "shardboost/runtime/numbers.hpp"
#include "shardboost/runtime/stream.hpp"
#include "shardboost/runtime/totals.hpp"

namespace shardboost::detail {

/// Combines as many numbers from `other` into `result`, on the calling thread.
void merge_on_host(Numbers result, const std::byte* other, ReduceOp op);
/// The same in the memory of the stream's device, which must be current.
void merge_on_device(Stream& stream, Numbers result, const std::byte* other, ReduceOp op);

}  // namespace shardboost::detail
