#pragma once

#include <cstdint>
#include <string>

#include "shardboost/runtime/communicator.hpp"

namespace shardboost::detail {

/// What a rank is about to do with the others, all of which must be about to do the same.
struct Call {
  enum class Kind : std::uint8_t {
    all_reduce,
    broadcast,
    all_gather,
    barrier,
    start,
    finish,
    leave
  };

  Kind kind = Kind::barrier;
  Memory memory = Memory::host;
  Index bytes = 0;
  NumberType type = NumberType::uint64;
  ReduceOp op = ReduceOp::sum;
  int root = 0;
  /// For a fused all-reduce, a hash of its buffers' types and lengths, which is never 0.
  std::int64_t layout = 0;

  /// Such as `all_reduce_host (sum, 16 bytes of uint64)`.
  [[nodiscard]] std::string describe() const;
  /// All but `bytes` and `layout`, in one word.
  [[nodiscard]] std::uint64_t signature() const;
  friend bool operator==(const Call&, const Call&) = default;
};

/// The text of the error for two ranks whose calls differ.
std::string describe_mismatch(const std::string& one, const Call& its_call,
                              const std::string& other, const Call& others_call);

}  // namespace shardboost::detail
