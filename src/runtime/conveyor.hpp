#pragma once

#include "shardboost/runtime/thread_pool.hpp"

namespace shardboost {

/// Takes blocks of data from host threads through a device and back. A thread that is done with
/// its part of a block goes straight on to the next, so none waits for the device or for a slower
/// thread unless it is several blocks ahead.
struct Conveyor {
  /// Block b has been drained before block b + `slots` is filled, so they can share memory.
  static constexpr Index slots = 4;

  Index blocks;
  /// Of each block; at least one.
  Index fill_parts;
  Index drain_parts;

  /// Runs beside the first fills, and before any `send`.
  FunctionRef<void()> prepare;
  FunctionRef<void(Index block, Index part, int worker)> fill;
  /// Queues the device's work on a full block. One runs at a time, in no fixed order.
  FunctionRef<void(Index block)> send;
  /// Waits for that work.
  FunctionRef<void(Index block)> await;
  FunctionRef<void(Index block, Index part)> drain;

  /// Rethrows the first exception of any step.
  void run(ThreadPool& pool) const;
};

}  // namespace shardboost
