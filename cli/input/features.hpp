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
void warn_of_unknown(const std::string& column, const std::vector<std::string>& values,
                     Console& console);

/// Says what was read.
void describe(const DataFiles& files, const Table& features, Console& console);

}  // namespace shardboost::cli
