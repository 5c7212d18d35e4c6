#include <arrow/array/array_dict.h>
#include <arrow/array/builder_binary.h>
#include <arrow/array/builder_primitive.h>
#include <arrow/compute/cast.h>
#include <arrow/io/interfaces.h>
#include <arrow/io/memory.h>
#include <arrow/ipc/reader.h>
#include <arrow/ipc/writer.h>
#include <arrow/table.h>
#include <arrow/util/byte_size.h>
#include <fmt/core.h>
#include <parquet/arrow/writer.h>
#include <parquet/exception.h>

#include <cmath>

#include "data/text.hpp"
#include "output/result_writer.hpp"

namespace shardboost::cli {
namespace {

using Array = std::shared_ptr<arrow::Array>;
using Chunks = std::shared_ptr<arrow::ChunkedArray>;
using SharedType = std::shared_ptr<arrow::DataType>;

// A row group stays in memory until it is whole, which it is at either limit.
constexpr Index values_per_group = 1 << 22;
constexpr Index text_bytes_per_group = 32 << 20;

template <class T>
T made(arrow::Result<T> result) {
  PARQUET_THROW_NOT_OK(result.status());
  return std::move(result).ValueUnsafe();
}

/// Collects what Parquet writes, so that a sink's exceptions need not pass through it.
class Pending final : public arrow::io::OutputStream {
 public:
  arrow::Status Close() override { return arrow::Status::OK(); }
  [[nodiscard]] bool closed() const override { return false; }
  [[nodiscard]] arrow::Result<std::int64_t> Tell() const override { return position_; }

  using arrow::io::OutputStream::Write;
  arrow::Status Write(const void* data, std::int64_t size) override {
    bytes_.append(static_cast<const char*>(data), size);
    position_ += size;
    return arrow::Status::OK();
  }

  void pass_to(Sink sink) {
    sink(bytes_);
    bytes_.clear();
  }

 private:
  std::string bytes_;
  std::int64_t position_ = 0;
};

template <class T>
Array to_array(Strided<T> cells, Index rows) {
  typename arrow::CTypeTraits<T>::BuilderType builder;
  PARQUET_THROW_NOT_OK(builder.Reserve(rows));
  for (Index row = 0; row < rows; ++row) {
    if (std::is_integral_v<T> ? cells[row] < 0 : std::isnan(cells[row])) {
      builder.UnsafeAppendNull();
    } else {
      builder.UnsafeAppend(cells[row]);
    }
  }
  return made(builder.Finish());
}

/// Numeric labels become integers if they all are, else doubles.
Array to_array(const Labels& labels, Index rows) {
  arrow::StringBuilder texts;
  PARQUET_THROW_NOT_OK(texts.AppendValues(*labels.classes));
  Array classes = made(texts.Finish());
  if (labels.numeric) {
    const auto whole = arrow::compute::Cast(*classes, arrow::int64());
    classes = whole.ok() ? *whole : made(arrow::compute::Cast(*classes, arrow::float64()));
  }
  const Array coded =
      made(arrow::DictionaryArray::FromArrays(to_array(labels.codes, rows), classes));
  return made(arrow::compute::Cast(*coded, classes->type()));
}

/// A dictionary's indices must have room for the words of all batches, not only of the first.
SharedType stored_type(const SharedType& type) {
  if (type->id() != arrow::Type::DICTIONARY) return type;
  const auto& coded = static_cast<const arrow::DictionaryType&>(*type);
  return arrow::dictionary(arrow::int32(), coded.value_type(), coded.ordered());
}

/// The same for all of Arrow's layouts of the same values.
SharedType value_type(const SharedType& type) {
  if (type->id() == arrow::Type::DICTIONARY) {
    return value_type(static_cast<const arrow::DictionaryType&>(*type).value_type());
  }
  const bool text = arrow::is_string(type->id()) || type->id() == arrow::Type::STRING_VIEW;
  return text ? arrow::utf8() : type;
}

Chunks as_field(const Chunks& column, const arrow::Field& field) {
  if (field.type()->Equals(column->type())) return column;
  if (value_type(field.type())->Equals(value_type(column->type()))) {
    const auto cast = arrow::compute::Cast(column, field.type());
    if (cast.ok()) return cast->chunked_array();
  }
  throw InputError(fmt::format(
      "the kept column {} is {} in one file and {} in another; score them apart, or write CSV",
      quote(field.name()), field.type()->ToString(), column->type()->ToString()));
}

Index text_bytes(const arrow::RecordBatch& batch) {
  Index bytes = 0;
  for (const Array& column : batch.columns()) {
    if (arrow::is_primitive(column->type_id())) continue;
    // Arrow cannot measure a slice of string views.
    bytes +=
        arrow::util::ReferencedBufferSize(*column).ValueOr(arrow::util::TotalBufferSize(*column));
  }
  return bytes;
}

std::shared_ptr<arrow::Table> to_table(const ResultColumns& results) {
  const auto to_chunks = [&]<class Cells>(const Cells& cells) -> Chunks {
    if constexpr (std::is_same_v<Cells, Chunks>) {
      return cells;
    } else {
      return std::make_shared<arrow::ChunkedArray>(to_array(cells, results.rows()));
    }
  };
  const std::vector<std::string> names = results.distinct_names();
  arrow::ChunkedArrayVector columns;
  arrow::FieldVector fields;
  for (const ResultColumn& column : results.columns()) {
    columns.push_back(std::visit(to_chunks, column.cells));
    fields.push_back(arrow::field(names[fields.size()], columns.back()->type()));
  }
  return arrow::Table::Make(arrow::schema(fields), columns, results.rows());
}

/// Only one writer can lay a Parquet file out, so the others pass their rows on as Arrow streams.
class ContinuingWriter final : public ResultWriter {
 public:
  explicit ContinuingWriter(Sink sink) : sink_(sink) {}

  void write(const ResultColumns& results) override {
    if (results.rows() == 0) return;
    const auto table = to_table(results);
    const auto stream = made(arrow::ipc::MakeStreamWriter(&pending_, table->schema()));
    PARQUET_THROW_NOT_OK(stream->WriteTable(*table));
    PARQUET_THROW_NOT_OK(stream->Close());
    pending_.pass_to(sink_);
  }
  void append(std::string_view block) override { sink_(block); }
  void finish() override {}

 private:
  Sink sink_;
  Pending pending_;
};

class ParquetWriter final : public ResultWriter {
 public:
  explicit ParquetWriter(Sink sink) : sink_(sink) {}

  void write(const ResultColumns& results) override { add_table(*to_table(results)); }

  void append(std::string_view block) override {
    arrow::io::BufferReader bytes(std::make_shared<arrow::Buffer>(block));
    add_table(*made(made(arrow::ipc::RecordBatchStreamReader::Open(&bytes))->ToTable()));
  }

  void finish() override {
    PARQUET_THROW_NOT_OK(file_->Close());
    pending_->pass_to(sink_);
  }

 private:
  void add_table(const arrow::Table& rows) {
    arrow::ChunkedArrayVector columns = rows.columns();
    if (!file_) open(rows.ColumnNames(), columns);
    for (int k = 0; k < std::ssize(columns); ++k) {
      columns[k] = as_field(columns[k], *file_->schema()->field(k));
    }
    const auto table = arrow::Table::Make(file_->schema(), columns, rows.num_rows());
    for (const auto& batch : arrow::TableBatchReader(table)) add_batch(*made(batch));
    pending_->pass_to(sink_);
  }

  void open(const std::vector<std::string>& names, const arrow::ChunkedArrayVector& columns) {
    parquet::WriterProperties::Builder properties;
    properties.compression(parquet::Compression::SNAPPY);
    properties.max_row_group_length(
        std::clamp<Index>(values_per_group / std::ssize(columns), 1 << 10, 1 << 20));
    arrow::FieldVector fields;
    for (std::size_t k = 0; k < names.size(); ++k) {
      fields.push_back(arrow::field(names[k], stored_type(columns[k]->type())));
      if (columns[k]->type()->id() == arrow::Type::DOUBLE) properties.disable_dictionary(names[k]);
    }
    file_ = made(parquet::arrow::FileWriter::Open(
        arrow::Schema(fields), arrow::default_memory_pool(), pending_, properties.build(),
        parquet::ArrowWriterProperties::Builder().store_schema()->build()));
  }

  void add_batch(const arrow::RecordBatch& batch) {
    if (text_bytes_ >= text_bytes_per_group) {
      PARQUET_THROW_NOT_OK(file_->NewBufferedRowGroup());
      text_bytes_ = 0;
    }
    PARQUET_THROW_NOT_OK(file_->WriteRecordBatch(batch));
    text_bytes_ += text_bytes(batch);
  }

  Sink sink_;
  std::shared_ptr<Pending> pending_ = std::make_shared<Pending>();
  std::unique_ptr<parquet::arrow::FileWriter> file_;
  /// Since text last ended a row group.
  Index text_bytes_ = 0;
};

}  // namespace

std::unique_ptr<ResultWriter> make_parquet_writer(Sink sink, bool continues) {
  if (continues) return std::make_unique<ContinuingWriter>(sink);
  return std::make_unique<ParquetWriter>(sink);
}

}  // namespace shardboost::cli
