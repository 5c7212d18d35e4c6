#pragma once

#include <atomic>
#include <cstdint>
#include <exception>
#include <initializer_list>
#include <limits>
#include <vector>

#include "runtime/collective/call.hpp"
#include "runtime/wait_point.hpp"

namespace shardboost::detail {

/// Unwinds a shard whose collective cannot finish. The cause lies with another shard.
class AbandonedCollective : public std::exception {
 public:
  [[nodiscard]] const char* what() const noexcept override {
    return "another shard failed or finished while this one was in a collective";
  }
};

/// Where the shard threads of one process meet.
class ShardGroup {
 public:
  explicit ShardGroup(int size) : messages_(static_cast<std::size_t>(size)) {}

  [[nodiscard]] int size() const { return static_cast<int>(messages_.size()); }

  /// Runs the steps in order, each once all shards have finished the one before. In them a shard
  /// may use the `data` of any other: even if a step throws, none returns until all have stopped.
  void together(int shard, const Call& call, std::byte* data,
                std::initializer_list<FunctionRef<void()>> steps);

  /// What a shard gave to the running `together`.
  [[nodiscard]] std::byte* data(int shard) const {
    return messages_[static_cast<std::size_t>(shard)].data;
  }

  /// Says that a shard will join no more collectives, so that nobody waits for it.
  void leave();

  /// Whether `together` has thrown AbandonedCollective at the shard.
  [[nodiscard]] bool was_released(int shard) const {
    return messages_[static_cast<std::size_t>(shard)].released;
  }

 private:
  struct Message {
    Call call;
    std::byte* data = nullptr;
    bool released = false;
  };

  void take_steps(std::initializer_list<FunctionRef<void()>> steps);
  void check_calls() const;
  void wait_for_all();

  WaitPoint all_arrived_;
  std::vector<Message> messages_;
  std::atomic<std::uint64_t> meetings_ = 0;
  /// The number of meetings that had been held when a step threw.
  std::atomic<std::uint64_t> spoiled_at_ = std::numeric_limits<std::uint64_t>::max();
  std::atomic<int> arrived_ = 0;
  std::atomic<bool> deserted_ = false;
};

}  // namespace shardboost::detail
