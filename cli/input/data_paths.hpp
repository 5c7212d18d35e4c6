#pragma once

#include <memory>
#include <string>
#include <vector>

#include "input/table_file.hpp"

namespace shardboost::cli {

/// A column that a folder's name gives, as `year=2024` does.
struct PartitionColumn {
  std::string name;
  /// Empty if it is missing.
  std::string value;
};

struct DataPath {
  std::string path;
  std::vector<PartitionColumn> partition = {};
  FilePart part = {};

  [[nodiscard]] std::unique_ptr<TableFile> open(const Opening& opening) const;
};

/// Replaces each folder with the files in and below it, in the order of their numbers, but for
/// empty ones and those whose names start with `.` or `_`, as Spark's markers do. Throws InputError
/// for a file that cannot be read, which is better reported now than after hours on the others.
std::vector<DataPath> find_data(const std::vector<std::string>& paths);

}  // namespace shardboost::cli
