#pragma once

#include <memory>
#include <string_view>

#include "flags.hpp"
#include "runtime/cluster/peers.hpp"

namespace shardboost::cli {

/// One word after `shardboost`. Each has a file in commands/.
class Command {
 public:
  Command(std::string_view name, std::string_view help) : name(name), help(help) {}
  virtual ~Command() = default;
  Command(const Command&) = delete;
  Command& operator=(const Command&) = delete;

  /// Binds the flags to this object's fields.
  virtual void declare(Flags& flags) = 0;
  /// Called on every process that a launcher started. Only the first prints and writes files.
  virtual void run(const Peers& peers) = 0;

  const std::string_view name;
  const std::string_view help;
};

/// Throws InputError for wrong usage. Null if it printed the help or the version.
Command* parse_arguments(const std::vector<std::unique_ptr<Command>>& commands, int argc,
                         const char* const* argv);

}  // namespace shardboost::cli
