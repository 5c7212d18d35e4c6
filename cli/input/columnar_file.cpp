#include <arrow/array/data.h>
#include <arrow/io/memory.h>
#include <arrow/ipc/reader.h>
#include <arrow/memory_pool.h>
#include <arrow/table.h>
#include <arrow/util/thread_pool.h>
#include <fmt/core.h>
#include <parquet/arrow/reader.h>
#include <parquet/arrow/schema.h>

#include <algorithm>
#include <numeric>
#include <set>

#include "input/arrow_column.hpp"
#include "input/arrow_status.hpp"
#include "input/table_file.hpp"
#include "output/text.hpp"

namespace shardboost::cli {
namespace {

/// What a row takes on average, without the dictionaries, which batches share.
Index bytes_per_row(const arrow::RecordBatch& batch) {
  Index bytes = 0;
  for (const auto& column : batch.column_data()) {
    for (const auto& buffer : column->buffers) bytes += buffer ? buffer->size() : 0;
  }
  // Narrow numbers are converted to doubles.
  return std::max(bytes / std::max<Index>(1, batch.num_rows()),
                  Index{sizeof(double)} * batch.num_columns());
}

/// A file whose columns have types.
class ColumnarFile : public TableFile {
 public:
  using TableFile::TableFile;

  [[nodiscard]] const std::vector<std::string>& names() const final { return names_; }
  [[nodiscard]] bool has_header_line() const final { return false; }

  FileContents read(const std::vector<FileColumn>& columns, ThreadPool& pool) final {
    const std::vector<int> fields = prepare(columns, {}, Pace::whole, pool);
    FileContents contents = convert(read_fields(fields), fields, columns, {}, pool, 0);
    arrow::default_memory_pool()->ReleaseUnused();
    return contents;
  }

  FileContents read_batch(const std::vector<FileColumn>& columns,
                          const std::vector<std::size_t>& kept, ThreadPool& pool) final {
    release_pages();
    const std::vector<int> fields = prepare(columns, kept, Pace::batches, pool);
    arrow::RecordBatchVector parts;
    Index rows = 0;
    Index room = batch_bytes;
    while (room > 0 && (rest_ || fetch(fields))) {
      const Index count = std::min(rest_->num_rows(), divide_up(room, row_bytes_));
      parts.push_back(rest_->Slice(0, count));
      rest_ = count < rest_->num_rows() ? rest_->Slice(count) : nullptr;
      rows += count;
      room -= count * row_bytes_;
    }
    arrow::FieldVector chosen;
    for (const int field : fields) chosen.push_back(schema_->field(field));
    auto table = checked(arrow::Table::FromRecordBatches(arrow::schema(chosen), parts), path());
    FileContents contents = convert(std::move(table), fields, columns, kept, pool, rows_read_);
    rows_read_ += rows;
    contents.last = room > 0;
    return contents;
  }

 protected:
  [[nodiscard]] std::shared_ptr<arrow::io::BufferReader> input() const {
    return std::make_shared<arrow::io::BufferReader>(std::make_shared<arrow::Buffer>(bytes()));
  }

  void set_schema(std::shared_ptr<arrow::Schema> schema) {
    schema_ = std::move(schema);
    for (const std::string& name : schema_->field_names()) {
      if (!is_utf8(name)) throw InputError(path() + ": a column's name is not UTF-8 text");
      // This is how pandas stores an index that has no name.
      names_.push_back(name.starts_with("__index_level_") ? "" : name);
    }
  }

 private:
  /// `fields` ascend.
  virtual std::shared_ptr<arrow::Table> read_fields(const std::vector<int>& fields) = 0;
  /// Null at the end. A format that has a choice gives `rows` at a time.
  virtual std::shared_ptr<arrow::RecordBatch> next_batch(const std::vector<int>& fields,
                                                         Index rows) = 0;

  /// Text can be of any length, so it comes in short steps, each sized by the one before.
  [[nodiscard]] Index rows_to_fetch(const std::vector<int>& fields) const {
    constexpr Index first_step = 1 << 8;
    constexpr Index longest_step = 1 << 14;
    const auto has_text = [&](int field) { return is_text(schema_->field(field)->type()->id()); };
    if (std::ranges::none_of(fields, has_text)) {
      return divide_up(batch_bytes / sizeof(double), std::ssize(fields));
    }
    return row_bytes_ == 0 ? first_step
                           : std::min(longest_step, divide_up(batch_bytes, row_bytes_));
  }

  /// Refills `rest_`. False at the end of the file.
  bool fetch(const std::vector<int>& fields) {
    rest_ = next_batch(fields, rows_to_fetch(fields));
    if (!rest_) return false;
    check(rest_->Validate(), path());
    row_bytes_ = bytes_per_row(*rest_);
    return true;
  }

  /// The fields to read, ascending.
  std::vector<int> prepare(const std::vector<FileColumn>& columns,
                           const std::vector<std::size_t>& kept, Pace pace,
                           const ThreadPool& pool) const {
    std::set<int> fields;
    for (const FileColumn& column : columns) {
      check_learnable(*schema_->field(static_cast<int>(column.position)), pace);
      fields.insert(static_cast<int>(column.position));
    }
    for (const std::size_t position : kept) {
      const arrow::Field& field = *schema_->field(static_cast<int>(position));
      if (arrow::is_nested(field.type()->id())) {
        throw InputError(fmt::format("{}: cannot keep the column {}, of the nested type {}", path(),
                                     quote(field.name()), field.type()->ToString()));
      }
      fields.insert(static_cast<int>(position));
    }
    check(arrow::SetCpuThreadPoolCapacity(pool.size()), path());
    return {fields.begin(), fields.end()};
  }

  FileContents convert(std::shared_ptr<arrow::Table> table, const std::vector<int>& fields,
                       const std::vector<FileColumn>& columns, const std::vector<std::size_t>& kept,
                       ThreadPool& pool, Index rows_before) const {
    check(table->Validate(), path());
    FileContents contents{std::vector<std::vector<Piece>>(columns.size()), {path(), "row", {}}};
    contents.rows.lines.add(rows_before + 1, table->num_rows());
    const auto column_at = [&](std::size_t position) {
      const auto field = std::ranges::lower_bound(fields, static_cast<int>(position));
      return table->column(static_cast<int>(field - fields.begin()));
    };
    for (const std::size_t position : kept) {
      check(contents.kept.emplace_back(column_at(position))->ValidateFull(), path());
    }
    // Each column is freed as soon as it is converted.
    arrow::ChunkedArrayVector sources;
    for (const FileColumn& column : columns) sources.push_back(column_at(column.position));
    table.reset();
    pool.run(std::ssize(columns), [&](Index task, int) {
      const auto column = static_cast<std::size_t>(task);
      const auto source = std::move(sources[column]);
      check(source->ValidateFull(), path());
      contents.columns[column].push_back(convert_column(*source, columns[column].reading, path()));
    });
    return contents;
  }

  /// Only prediction reads in batches, and it cannot do without a feature.
  void check_learnable(const arrow::Field& field, Pace pace) const {
    if (is_learnable(*field.type())) return;
    const bool training = pace == Pace::whole;
    throw InputError(fmt::format(
        "{}: cannot {} from the column {} of type {}; convert it{}", path(),
        training ? "learn" : "predict", quote(field.name()), field.type()->ToString(),
        training ? ", or train with --drop " + shell_word(field.name()) : " to numbers or text"));
  }

  std::shared_ptr<arrow::Schema> schema_;
  std::vector<std::string> names_;
  /// What the last batch left of the file's.
  std::shared_ptr<arrow::RecordBatch> rest_;
  Index row_bytes_ = 0;
  Index rows_read_ = 0;
};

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

  std::shared_ptr<arrow::Table> read_fields(const std::vector<int>& fields) override {
    return checked(reader_->ReadTable(leaves_of(fields)), path());
  }

  std::shared_ptr<arrow::RecordBatch> next_batch(const std::vector<int>& fields,
                                                 Index rows) override {
    reader_->set_batch_size(rows);
    if (!batches_) {
      std::vector<int> groups(reader_->num_row_groups());
      std::iota(groups.begin(), groups.end(), 0);
      batches_ = checked(reader_->GetRecordBatchReader(groups, leaves_of(fields)), path());
    }
    return checked(batches_->Next(), path());
  }

  std::unique_ptr<parquet::arrow::FileReader> reader_;
  std::unique_ptr<arrow::RecordBatchReader> batches_;
};

class IpcFile final : public ColumnarFile {
 public:
  explicit IpcFile(FileBytes file) : ColumnarFile(std::move(file)) {
    if (is_stream()) batches_ = open_stream({});
    set_schema(is_stream() ? batches_->schema() : open_file({})->schema());
  }

 private:
  using Options = arrow::ipc::IpcReadOptions;

  [[nodiscard]] bool is_stream() const { return !bytes().starts_with(arrow_file_magic); }

  [[nodiscard]] std::shared_ptr<arrow::RecordBatchReader> open_stream(
      const Options& options) const {
    return checked(
        arrow::ipc::RecordBatchStreamReader::Open(stream() ? stream() : input(), options), path());
  }
  [[nodiscard]] std::shared_ptr<arrow::ipc::RecordBatchFileReader> open_file(
      const Options& options) const {
    return checked(arrow::ipc::RecordBatchFileReader::Open(input(), options), path());
  }

  std::shared_ptr<arrow::Table> read_fields(const std::vector<int>& fields) override {
    Options options;
    options.included_fields = fields;
    return checked(is_stream() ? open_stream(options)->ToTable() : open_file(options)->ToTable(),
                   path());
  }

  std::shared_ptr<arrow::RecordBatch> next_batch(const std::vector<int>& fields,
                                                 Index /*rows*/) override {
    if (is_stream()) {
      const auto batch = checked(batches_->Next(), path());
      return batch ? checked(batch->SelectColumns(fields), path()) : nullptr;
    }
    if (!file_) {
      Options options;
      options.included_fields = fields;
      file_ = open_file(options);
    }
    if (batches_read_ == file_->num_record_batches()) return nullptr;
    return checked(file_->ReadRecordBatch(batches_read_++), path());
  }

  std::shared_ptr<arrow::RecordBatchReader> batches_;
  std::shared_ptr<arrow::ipc::RecordBatchFileReader> file_;
  int batches_read_ = 0;
};

}  // namespace

std::unique_ptr<TableFile> open_parquet(FileBytes file) {
  return std::make_unique<ParquetFile>(std::move(file));
}

std::unique_ptr<TableFile> open_arrow_ipc(FileBytes file) {
  return std::make_unique<IpcFile>(std::move(file));
}

}  // namespace shardboost::cli
