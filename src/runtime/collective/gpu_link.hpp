#pragma once

#include <cstddef>
#include <vector>

#include "shardboost/runtime/numbers.hpp"
#include "shardboost/runtime/totals.hpp"

namespace shardboost::detail {

/// One GPU's direct link to the other GPUs of a run. Calls return when the transfer is done.
class GpuLink {
 public:
  GpuLink() = default;
  virtual ~GpuLink() = default;
  GpuLink(const GpuLink&) = delete;
  GpuLink& operator=(const GpuLink&) = delete;

  virtual void all_reduce(Numbers numbers, ReduceOp op) = 0;
  /// The part of `all` for each rank is on that rank's GPU, and goes to all the others.
  virtual void share(std::byte* all, const std::vector<Index>& bounds) = 0;
};

}  // namespace shardboost::detail
