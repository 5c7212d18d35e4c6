#pragma once

#include <filesystem>
#include <fstream>
#include <sstream>
#include <string>
#include <system_error>

#include "data/text.hpp"
#include "runtime/cluster/peers.hpp"
#include "shardboost/runtime/error.hpp"

namespace shardboost {

/// The contents of a file that only the first process need be able to see; empty if it is absent.
inline std::string read_on_first_process(const std::filesystem::path& path, const Peers& peers) {
  std::ostringstream text;
  std::error_code ignored;
  if (peers.rank() == 0 && std::filesystem::exists(path, ignored)) {
    const std::ifstream file(path, std::ios::binary);
    if (!file || !std::filesystem::is_regular_file(path, ignored)) {
      throw InputError(quote(path.string()) + " cannot be read as a file; name another");
    }
    text << file.rdbuf();
  }
  return peers.broadcast(std::move(text).str());
}

}  // namespace shardboost
