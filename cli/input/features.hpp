#pragma once

#include <string>
#include <vector>

#include "input/data_files.hpp"

/// Reading features that are known from training.
namespace shardboost::cli {

inline Reading reading_of(bool categorical) {
  return categorical ? Reading::text : Reading::number;
}

/// Spells a column's values as `known` does, and warns if it has none of them.
void match_categories(Column& column, const std::vector<std::string>& known, Console& console);

/// Counts, over many batches, the cells of a column whose category a model does not know.
class UnseenCategories {
 public:
  /// Also spells the column's values as `known` does.
  void match(Column& column, Index rows, const std::vector<std::string>& known);
  /// Silent if there were none.
  void warn(const std::string& column, Console& console) const;

 private:
  Index cells_ = 0;
  std::vector<std::string> examples_;
};

/// Says how a file was taken, unless that is the plain way.
void note_remarks(const TableFile& file, Console& console);

/// Says what was read; `rows` are those of all processes.
void describe(const DataFiles& files, const Table& features, Index rows, Console& console);

}  // namespace shardboost::cli
