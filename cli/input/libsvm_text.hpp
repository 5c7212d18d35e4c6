#pragma once

#include <cstdint>
#include <optional>
#include <string_view>
#include <vector>

#include "input/bad_line.hpp"

namespace shardboost::cli {

/// Row k has the entries from `starts[k]` to `starts[k + 1]`, with the indices of the file.
struct SparseRows {
  [[nodiscard]] Index count() const { return std::ssize(starts) - 1; }
  void append(SparseRows later);

  std::vector<Index> starts = {0};
  std::vector<std::int32_t> indices;
  std::vector<double> values;
};

/// What whole lines of LibSVM text hold, up to the first bad one. Borrows the text.
struct LibsvmBlock {
  /// Empty text for a row that has none.
  std::vector<std::string_view> labels;
  std::vector<std::string_view> queries;
  SparseRows entries;
  /// Counted from 0.
  std::vector<Index> row_lines;
  Index lines = 0;
  std::optional<BadLine> bad_line;
};

/// A row is `LABEL qid:QUERY INDEX:VALUE ... # comment`, of which any part may be absent.
LibsvmBlock read_libsvm_block(std::string_view text);

/// Whether a file that starts so is LibSVM.
bool is_libsvm(std::string_view start);

}  // namespace shardboost::cli
