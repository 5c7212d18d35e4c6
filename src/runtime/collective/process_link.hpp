#pragma once

#include <string>
#include <vector>

#include "runtime/collective/call.hpp"

namespace shardboost::detail {

/// One process's link to the others of its job, for host memory. One thread uses it at a time.
class ProcessLink {
 public:
  ProcessLink() = default;
  virtual ~ProcessLink() = default;
  ProcessLink(const ProcessLink&) = delete;
  ProcessLink& operator=(const ProcessLink&) = delete;

  [[nodiscard]] virtual int rank() const = 0;
  [[nodiscard]] virtual int size() const = 0;
  /// The same for the processes of one machine.
  [[nodiscard]] virtual int node() const = 0;

  /// Waits until all are about to make the call, and throws if one has failed or makes another.
  /// Every transfer follows a meeting, so that none is ever left half done.
  virtual void meet(const Call& call) = 0;
  virtual void all_reduce(Numbers numbers, ReduceOp op) = 0;
  /// Each process has filled its own part of `all`, and gets the others.
  virtual void share(std::byte* all, const std::vector<Index>& bounds) = 0;

  /// Prints the cause and ends all processes, for when they can no longer meet.
  [[noreturn]] virtual void end_job(const std::string& cause) = 0;
};

}  // namespace shardboost::detail
