#include <arrow/io/memory.h>
#include <arrow/table.h>
#include <parquet/arrow/reader.h>
#include <parquet/arrow/schema.h>
#include <parquet/file_reader.h>
#include <parquet/metadata.h>

#include <algorithm>
#include <numeric>

#include "input/arrow_status.hpp"
#include "input/columnar_file.hpp"

namespace shardboost::cli {
namespace {

class ParquetFile final : public ColumnarFile {
 public:
  explicit ParquetFile(FileBytes file) : ColumnarFile(std::move(file)) {
    parquet::ReaderProperties file_properties;
    file_properties.set_page_checksum_verification(true);
    parquet::ArrowReaderProperties properties(/*use_threads=*/true);
    // The bytes are in memory already.
    properties.set_pre_buffer(false);
    // Spark's timestamps reach years that nanoseconds do not.
    properties.set_coerce_int96_timestamp_unit(arrow::TimeUnit::MICRO);
    parquet::arrow::FileReaderBuilder builder;
    check(builder.Open(input(), file_properties), path());
    reader_ = checked(builder.properties(properties)->Build(), path());
    std::shared_ptr<arrow::Schema> schema;
    check(reader_->GetSchema(&schema), path());
    set_schema(std::move(schema));
    groups_.resize(reader_->num_row_groups());
    std::iota(groups_.begin(), groups_.end(), 0);
  }

  [[nodiscard]] Index rows_estimate() const override {
    return reader_->parquet_reader()->metadata()->num_rows();
  }

 private:
  /// Parquet numbers the leaves of nested columns, not the columns.
  [[nodiscard]] std::vector<int> leaves_of(const std::vector<int>& fields) const {
    std::vector<int> leaves;
    leaves.reserve(fields.size());
    for (const int field : fields) {
      leaves.push_back(
          reader_->manifest().schema_fields[static_cast<std::size_t>(field)].column_index);
    }
    return leaves;
  }

  Index count_rows() override { return rows_estimate(); }

  Index seek(Range rows) override {
    Index first = rows.begin;
    groups_.clear();
    Index end = 0;
    for (int group = 0; group < reader_->num_row_groups(); ++group) {
      const Index begin = end;
      end += reader_->parquet_reader()->metadata()->RowGroup(group)->num_rows();
      if (std::max(begin, rows.begin) >= std::min(end, rows.end)) continue;
      first = std::min(first, begin);
      groups_.push_back(group);
    }
    return first;
  }

  std::shared_ptr<arrow::Table> read_fields(const std::vector<int>& fields) override {
    return checked(reader_->ReadRowGroups(groups_, leaves_of(fields)), path());
  }

  std::shared_ptr<arrow::RecordBatch> next_batch(const std::vector<int>& fields,
                                                 Index rows) override {
    reader_->set_batch_size(rows);
    if (!batches_)
      batches_ = checked(reader_->GetRecordBatchReader(groups_, leaves_of(fields)), path());
    return checked(batches_->Next(), path());
  }

  std::unique_ptr<parquet::arrow::FileReader> reader_;
  std::vector<int> groups_;
  std::unique_ptr<arrow::RecordBatchReader> batches_;
};

}  // namespace

std::unique_ptr<TableFile> open_parquet(FileBytes file) {
  return std::make_unique<ParquetFile>(std::move(file));
}

}  // namespace shardboost::cli
