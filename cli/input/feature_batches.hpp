#pragma once

#include <optional>
#include <string>
#include <vector>

#include "input/data_files.hpp"
#include "input/features.hpp"
#include "input/read_options.hpp"
#include "input/sparse_features.hpp"
#include "shardboost/schema.hpp"

namespace shardboost::cli {

/// Some rows to predict.
struct FeatureBatch : LoadedBatch {
  /// The features of some of the rows.
  [[nodiscard]] Table features(Range rows) const;
  /// The offsets from a row on, if there are any.
  [[nodiscard]] std::optional<Column> offsets_from(Index row) const;

  /// In the table's storage.
  std::optional<Column> offset;
  /// Set if the features are in `entries`, and the table has none.
  const SparseFeatures* sparse = nullptr;
};

/// Reads a model's features from files, batch by batch and with a row for every row of theirs.
/// Borrows the schema and the console. Of several processes, all make one, and each then reads its
/// share at its own pace.
class FeatureBatches {
 public:
  /// Names as the user typed them.
  struct OtherColumns {
    /// By default the one that the model was trained with, if any.
    std::optional<std::string> offset;
    /// Each entry is a name or a list of them with commas.
    std::vector<std::string> kept;
    ReadOptions reading;
  };

  FeatureBatches(const std::vector<std::string>& paths, const Schema& schema, OtherColumns others,
                 Console& console, const Share& share = {});

  /// As the first file spells them.
  [[nodiscard]] const std::vector<std::string>& kept_names() const { return kept_; }

  /// There is at least one batch, and any may have no rows. Each is good until the next call.
  std::optional<FeatureBatch> next(ThreadPool& pool);

 private:
  void open_next_file();
  [[nodiscard]] std::optional<std::string> find_offset() const;
  std::vector<std::string> find_features(const std::optional<std::string>& offset);
  void match_features(Table& table);
  void warn_of_unseen();

  std::vector<DataPath> paths_;
  const Schema& schema_;
  OtherColumns others_;
  Console& console_;

  std::size_t opened_ = 0;
  std::optional<DataFiles> file_;
  /// The last batch's kept columns may point into its file.
  bool file_ended_ = false;
  std::vector<std::string> kept_;
  /// The first file's names for features that have none. Later files must have them too.
  std::vector<std::string> by_position_;
  /// The features, and then the offset unless it is one of them.
  std::vector<ColumnRequest> requests_;
  std::optional<std::size_t> offset_request_;
  std::vector<UnseenCategories> unseen_;
  /// Set from the first sparse file on.
  std::optional<SparseFeatures> sparse_;
};

}  // namespace shardboost::cli
