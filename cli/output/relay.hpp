#pragma once

#include <cstdio>
#include <memory>
#include <string_view>
#include <vector>

#include "output/outputs.hpp"
#include "runtime/cluster/peers.hpp"

namespace shardboost::cli {

/// Brings what other processes write to the first one, in their order. Until its turn a process's
/// blocks wait in a temporary file, so that all work at once and in bounded memory.
class Relay {
 public:
  explicit Relay(Peers peers);

  /// For any process but the first.
  void keep(std::string_view block);
  /// All must call it. On the first process, `sink` gets the blocks of the others.
  void deliver(Sink sink);

 private:
  Peers peers_;
  std::unique_ptr<std::FILE, int (*)(std::FILE*)> file_{nullptr, &std::fclose};
  std::vector<std::size_t> sizes_;
};

}  // namespace shardboost::cli
