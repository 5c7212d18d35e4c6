#pragma once

#include <memory>
#include <string>
#include <vector>

#include "input/row_places.hpp"
#include "input/table_file.hpp"
#include "output/console.hpp"
#include "shardboost/table.hpp"

namespace shardboost::cli {

struct ColumnRequest {
  std::string name;
  Reading reading = Reading::automatic;
};

struct LoadedTable {
  /// Has the columns that were asked for, in that order and by those names.
  Table table;
  RowPlaces places;
};

struct LoadedBatch : LoadedTable {
  /// As in `FileContents`.
  std::vector<std::shared_ptr<arrow::ChunkedArray>> kept;
  bool last = true;
};

/// One or more files that together are one table.
class DataFiles {
 public:
  DataFiles(const std::vector<std::string>& paths, BareRows bare_rows, Pace pace = Pace::whole);

  /// `a.csv`, or `a.csv and 2 more files`.
  [[nodiscard]] std::string description() const;
  /// Those of the first file.
  [[nodiscard]] const std::vector<std::string>& names() const { return files_[0]->names(); }
  [[nodiscard]] bool has_header_line() const { return files_[0]->has_header_line(); }

  /// The first file's spelling of a name, which may differ in case and in spaces.
  /// Throws InputError if there is no such column, or several.
  [[nodiscard]] const std::string& resolve(const std::string& name) const;
  /// The same for entries that are each a name or a list of them with commas, in order and once
  /// each. A name that has a comma in it is taken whole.
  [[nodiscard]] std::vector<std::string> resolve_lists(const std::vector<std::string>& lists) const;
  [[nodiscard]] bool has(const std::string& name) const;
  /// Throws InputError if a later file has a column that the first has not.
  void require_same_columns() const;

  LoadedTable read(const std::vector<ColumnRequest>& requests, ThreadPool& pool, Console& console);
  /// The first file's next rows. Each request must be for numbers or for text.
  LoadedBatch read_batch(const std::vector<ColumnRequest>& requests,
                         const std::vector<std::string>& kept, ThreadPool& pool, Console& console);

 private:
  /// Each column's pieces, over all files.
  struct Pieces {
    std::vector<std::vector<Piece>> columns;
    RowPlaces places;
    std::vector<std::string> warnings;
  };

  Pieces read_pieces(const std::vector<ColumnRequest>& requests, ThreadPool& pool);

  std::vector<std::unique_ptr<TableFile>> files_;
};

}  // namespace shardboost::cli
