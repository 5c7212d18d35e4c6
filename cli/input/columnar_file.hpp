#pragma once

#include <limits>

#include "input/table_file.hpp"

namespace shardboost::cli {

/// A file whose columns have types.
class ColumnarFile : public TableFile {
 public:
  using TableFile::TableFile;

  [[nodiscard]] const std::vector<std::string>& names() const final { return names_; }
  [[nodiscard]] bool has_header_line() const final { return false; }

  void keep_only(const FilePart& part, Pace pace) final;
  FileContents read(const std::vector<FileColumn>& columns, ThreadPool& pool) final;
  FileContents read_batch(const std::vector<FileColumn>& columns,
                          const std::vector<std::size_t>& kept, ThreadPool& pool) final;

 protected:
  [[nodiscard]] std::shared_ptr<arrow::io::BufferReader> input() const;
  void set_schema(std::shared_ptr<arrow::Schema> schema);

 private:
  virtual Index count_rows() = 0;
  /// Lets reading pass over other rows than these. Returns the first row that it will give.
  virtual Index seek(Range /*rows*/) { return 0; }
  /// `fields` ascend.
  virtual std::shared_ptr<arrow::Table> read_fields(const std::vector<int>& fields) = 0;
  /// Null at the end. A format that has a choice gives `rows` at a time.
  virtual std::shared_ptr<arrow::RecordBatch> next_batch(const std::vector<int>& fields,
                                                         Index rows) = 0;

  /// Text can be of any length, so it comes in short steps, each sized by the one before.
  [[nodiscard]] Index rows_to_fetch(const std::vector<int>& fields) const;

  /// Refills `rest_`. False after the last row that is wanted.
  bool fetch(const std::vector<int>& fields);

  /// The fields to read, ascending.
  std::vector<int> prepare(const std::vector<FileColumn>& columns,
                           const std::vector<std::size_t>& kept, Pace pace,
                           const ThreadPool& pool) const;

  FileContents convert(std::shared_ptr<arrow::Table> table, const std::vector<int>& fields,
                       const std::vector<FileColumn>& columns, const std::vector<std::size_t>& kept,
                       ThreadPool& pool, Index rows_before) const;

  /// Only prediction reads in batches, and it cannot do without a feature.
  void check_learnable(const arrow::Field& field, Pace pace) const;

  std::shared_ptr<arrow::Schema> schema_;
  std::vector<std::string> names_;
  /// What the last batch left of the file's.
  std::shared_ptr<arrow::RecordBatch> rest_;
  Index row_bytes_ = 0;
  Index rows_read_ = 0;
  Range wanted_ = {0, std::numeric_limits<Index>::max()};
  /// The first that the format's reader gives next.
  Index next_row_ = 0;
};

}  // namespace shardboost::cli
