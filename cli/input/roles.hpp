#pragma once

#include <optional>
#include <set>
#include <string>
#include <vector>

#include "input/data_files.hpp"
#include "input/read_options.hpp"

namespace shardboost::cli {

/// Column names as the user typed them.
struct ColumnRoles {
  /// LibSVM needs none: it only names the labels there.
  std::string target;
  std::optional<std::string> weight;
  std::optional<std::string> offset;
  std::optional<std::string> query;
  std::optional<std::string> group;
  std::optional<std::string> time;
  std::optional<std::string> fold;
  /// Each entry is a name or a list of them with commas.
  std::vector<std::string> drop;
  std::vector<std::string> categorical;
  ReadOptions reading;
};

struct LabelledFiles {
  LabelledTable data;
  /// Of the rows of all processes.
  RowPlaces places;
  // Their memory is that of `data`.
  std::optional<Column> group = std::nullopt;
  std::optional<Column> time = std::nullopt;
  std::optional<Column> fold = std::nullopt;
};

/// Reads files into the tables that the library takes, and says what it read.
class TableReader {
 public:
  /// Of several processes, each reads its share of the rows, and all make the same calls.
  TableReader(int threads, Console& console, Share share = {});

  /// Every named column that has no other role is a feature.
  LabelledFiles for_training(const std::vector<std::string>& paths, const ColumnRoles& roles);
  /// The columns of `training`, each read as it was there, with the same options. The weight may be
  /// absent.
  LabelledFiles for_validation(const std::vector<std::string>& paths,
                               const LabelledTable& training);

 private:
  LabelledFiles sparse_for_training(DataFiles& files, ColumnRoles roles);
  LabelledFiles sparse_for_validation(DataFiles& files, const LabelledTable& training);
  std::vector<ColumnRequest> feature_requests(const DataFiles& files, const ColumnRoles& roles,
                                              const std::set<std::string>& categorical);
  void warn_of_doubtful_text(const Column& column);

  ThreadPool pool_;
  Console& console_;
  Share share_;
  ReadOptions options_;
};

}  // namespace shardboost::cli
