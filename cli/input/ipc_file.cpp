#include <arrow/io/memory.h>
#include <arrow/ipc/reader.h>
#include <arrow/table.h>

#include "input/arrow_status.hpp"
#include "input/columnar_file.hpp"

namespace shardboost::cli {
namespace {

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

  Index count_rows() override {
    return is_stream() ? read_fields({0})->num_rows() : checked(open_file({})->CountRows(), path());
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

std::unique_ptr<TableFile> open_arrow_ipc(FileBytes file) {
  return std::make_unique<IpcFile>(std::move(file));
}

}  // namespace shardboost::cli
