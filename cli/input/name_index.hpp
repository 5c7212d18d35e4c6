#pragma once

#include <string>
#include <unordered_map>
#include <vector>

#include "input/table_file.hpp"

namespace shardboost::cli {

struct ColumnRequest {
  std::string name;
  Reading reading = Reading::automatic;
};

/// Finds the columns of a file, which it borrows, by name. An exact spelling wins over a loose one.
class NameIndex {
 public:
  explicit NameIndex(const TableFile& file);

  [[nodiscard]] bool has(const std::string& name) const;
  /// Throws InputError if there is no such column, or several.
  [[nodiscard]] std::size_t position(const std::string& name) const;
  /// Also throws if two requests find one column.
  [[nodiscard]] std::vector<FileColumn> find(const std::vector<ColumnRequest>& requests) const;

 private:
  [[nodiscard]] std::string absence(const std::string& name) const;

  const TableFile& file_;
  std::unordered_map<std::string, std::vector<std::size_t>> positions_;
};

}  // namespace shardboost::cli
