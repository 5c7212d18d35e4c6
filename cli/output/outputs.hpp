#pragma once

#include <deque>
#include <filesystem>
#include <string>
#include <string_view>
#include <vector>

#include "shardboost/runtime/function_ref.hpp"

namespace shardboost::cli {

/// Takes a file's text, block by block.
using Sink = FunctionRef<void(std::string_view)>;

/// Makes a folder with its parents, and at its end removes those of them that are still empty.
class NewFolders {
 public:
  explicit NewFolders(const std::filesystem::path& folder);
  ~NewFolders() { remove_empty(); }
  NewFolders(const NewFolders&) = delete;
  NewFolders& operator=(const NewFolders&) = delete;

 private:
  void remove_empty() const;

  std::deque<std::filesystem::path> made_;
};

/// The files that a command writes: all of them, or none. Nothing is on disk until `write`, so
/// until then a signal may simply end the process.
class Outputs {
 public:
  struct Plan {
    std::vector<std::filesystem::path> files;
    /// Made if it is absent.
    std::filesystem::path folder = {};
  };

  /// Throws InputError if a file is one of `inputs`, or cannot be written.
  Outputs(Plan plan, const std::vector<std::string>& inputs);

  /// Calls `fill` for each file, and then puts all in place. After a failure or a signal to stop,
  /// no temporary file and no new folder is left.
  void write(FunctionRef<void(const std::filesystem::path&, Sink)> fill) const;

 private:
  Plan plan_;
};

}  // namespace shardboost::cli
