#pragma once

#include <memory>
#include <string>
#include <vector>

#include "input/data_paths.hpp"
#include "input/name_index.hpp"
#include "output/console.hpp"
#include "shardboost/table.hpp"

namespace shardboost::cli {

struct LoadedTable {
  /// Has the columns that were asked for, in that order and by those names.
  Table table;
  /// Of the rows of all processes.
  RowPlaces places;
  /// The features of sparse files.
  SparseRows entries;
};

struct LoadedBatch : LoadedTable {
  /// As in `FileContents`.
  std::vector<std::shared_ptr<arrow::ChunkedArray>> kept;
  bool last = true;
};

/// One or more files that together are one table. The first stays open, and the others are open
/// only while they are read. Of several processes, each reads its share, and all make the same
/// calls.
class DataFiles {
 public:
  DataFiles(std::vector<DataPath> paths, const Opening& opening, const Share& share = {});

  /// `a.csv`, or `a.csv and 2 more files`.
  [[nodiscard]] std::string description() const;
  [[nodiscard]] const Peers& peers() const { return peers_; }
  [[nodiscard]] const TableFile& first() const { return *files_[0]; }
  [[nodiscard]] const std::vector<std::string>& names() const { return first().names(); }

  /// The first file's spelling of a name, which may differ in case and in spaces.
  /// Throws InputError if there is no such column, or several.
  [[nodiscard]] const std::string& resolve(const std::string& name) const;
  /// The same for entries that are each a name or a list of them with commas, in order and once
  /// each. A name that has a comma in it is taken whole.
  [[nodiscard]] std::vector<std::string> resolve_lists(const std::vector<std::string>& lists) const;
  [[nodiscard]] bool has(const std::string& name) const { return index_.has(name); }
  /// Makes `read` throw InputError if a later file has a column that the first has not.
  void require_same_columns() { same_columns_ = true; }

  LoadedTable read(const std::vector<ColumnRequest>& requests, ThreadPool& pool, Console& console);
  /// The first file's next rows. Each request must be for numbers or for text.
  LoadedBatch read_batch(const std::vector<ColumnRequest>& requests,
                         const std::vector<std::string>& kept, ThreadPool& pool, Console& console);

 private:
  /// Each column's pieces, over all files.
  struct Pieces {
    std::vector<std::vector<Piece>> columns;
    RowPlaces places;
    std::vector<std::string> warnings = {};
    SparseRows entries = {};
  };

  Pieces read_pieces(const std::vector<ColumnRequest>& requests, ThreadPool& pool);
  void check_like_first(const TableFile& file) const;

  Peers peers_;
  Index file_count_;
  std::vector<DataPath> paths_;
  Opening opening_;
  /// Null for those that are closed.
  std::vector<std::unique_ptr<TableFile>> files_;
  NameIndex index_;
  bool same_columns_ = false;
};

}  // namespace shardboost::cli
