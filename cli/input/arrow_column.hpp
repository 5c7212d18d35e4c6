#pragma once

#include <arrow/type_fwd.h>

#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include "input/piece.hpp"

namespace shardboost::cli {

/// Strings or bytes of any length, not in a dictionary.
bool is_text(arrow::Type::type id);

/// False for lists, structs, maps, intervals and raw bytes of a fixed size.
bool is_learnable(const arrow::DataType& type);

/// A column of a learnable type as text, which is empty where a value is missing.
class ColumnText {
 public:
  ColumnText(const arrow::ChunkedArray& column, const std::string& path);

  [[nodiscard]] const std::vector<std::string_view>& cells() const { return cells_; }

 private:
  void append(const std::shared_ptr<arrow::Array>& array, std::vector<std::string_view>& out,
              const std::string& path);

  std::vector<std::shared_ptr<arrow::LargeStringArray>> owners_;
  std::vector<std::string_view> cells_;
};

/// With nulls for empty cells.
std::shared_ptr<arrow::Array> text_array(const std::vector<std::string_view>& cells,
                                         const std::string& path);
/// Joins any number of those.
std::shared_ptr<arrow::ChunkedArray> text_column(const arrow::ArrayVector& arrays);

/// Converts a column of a learnable type. Text stays text unless `reading` asks for numbers.
Piece convert_column(const std::shared_ptr<arrow::ChunkedArray>& column, Reading reading,
                     const std::string& path);

}  // namespace shardboost::cli
