#pragma once

#include <array>
#include <cstddef>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "shardboost/runtime/numbers.hpp"
#include "shardboost/runtime/stream.hpp"
#include "shardboost/runtime/totals.hpp"

namespace shardboost::detail {

/// One GPU's direct link to the other members of a group. No call waits, and any may throw
/// DeviceError. Destroying it cancels its work.
class GpuLink {
 public:
  struct Part {
    Span<std::byte> bytes;
    int owner;
  };

  GpuLink() = default;
  virtual ~GpuLink() = default;
  GpuLink(const GpuLink&) = delete;
  GpuLink& operator=(const GpuLink&) = delete;

  virtual void start_all_reduce(Numbers numbers, ReduceOp op) = 0;
  /// Copies each part from its owner to all the other members.
  virtual void start_sharing(const std::vector<Part>& parts) = 0;
  /// Whether the set-up, or the last transfer, has ended.
  [[nodiscard]] virtual bool is_done() = 0;
};

/// What links GPUs without a stop in our own host memory.
class GpuNetwork {
 public:
  using GroupId = std::array<char, 128>;

  GpuNetwork() = default;
  virtual ~GpuNetwork() = default;
  GpuNetwork(const GpuNetwork&) = delete;
  GpuNetwork& operator=(const GpuNetwork&) = delete;

  /// Where the stream's device sits in the cluster, if it can be linked. No two members of a group
  /// may have the same address.
  [[nodiscard]] virtual std::optional<std::string> address(const Stream& stream, int node) = 0;
  /// Loads what it needs, and says whether that is there.
  [[nodiscard]] virtual bool is_available() = 0;
  [[nodiscard]] virtual GroupId new_group() = 0;
  /// Starts the set-up. The stream's device must be current.
  [[nodiscard]] virtual std::unique_ptr<GpuLink> connect(Stream& stream, const GroupId& group,
                                                         int member, int members) = 0;
};

/// Null without CUDA.
GpuNetwork* nccl_network();

}  // namespace shardboost::detail
