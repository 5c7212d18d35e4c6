#include "input/columnar_file.hpp"

#include <arrow/array/data.h>
#include <arrow/io/memory.h>
#include <arrow/memory_pool.h>
#include <arrow/table.h>
#include <arrow/util/thread_pool.h>
#include <fmt/core.h>

#include <algorithm>
#include <set>
#include <utility>

#include "input/arrow_column.hpp"
#include "input/arrow_status.hpp"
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
                  Index{sizeof(double)} * std::max(1, batch.num_columns()));
}

}  // namespace

void ColumnarFile::keep_only(const FilePart& part, Pace /*pace*/) {
  if (!stream()) {
    wanted_ = part.portion.among(count_rows());
  } else if (part.portion.begin > 0 || part.portion.end == 0) {
    wanted_ = {0, 0};
  }
  next_row_ = seek(wanted_);
}

FileContents ColumnarFile::read(const std::vector<FileColumn>& columns, ThreadPool& pool) {
  const std::vector<int> fields = prepare(columns, {}, Pace::whole, pool);
  auto table = read_fields(fields);
  table = table->Slice(wanted_.begin - next_row_, std::min(wanted_.size(), table->num_rows()));
  FileContents contents = convert(std::move(table), fields, columns, {}, pool, wanted_.begin);
  arrow::default_memory_pool()->ReleaseUnused();
  return contents;
}

FileContents ColumnarFile::read_batch(const std::vector<FileColumn>& columns,
                                      const std::vector<std::size_t>& kept, ThreadPool& pool) {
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
  FileContents contents =
      convert(std::move(table), fields, columns, kept, pool, wanted_.begin + rows_read_);
  rows_read_ += rows;
  contents.last = room > 0;
  return contents;
}

std::shared_ptr<arrow::io::BufferReader> ColumnarFile::input() const {
  return std::make_shared<arrow::io::BufferReader>(std::make_shared<arrow::Buffer>(bytes()));
}

void ColumnarFile::set_schema(std::shared_ptr<arrow::Schema> schema) {
  schema_ = std::move(schema);
  for (const std::string& name : schema_->field_names()) {
    if (!is_utf8(name)) throw InputError(path() + ": a column's name is not UTF-8 text");
    // This is how pandas stores an index that has no name.
    names_.push_back(name.starts_with("__index_level_") ? "" : name);
  }
}

Index ColumnarFile::rows_to_fetch(const std::vector<int>& fields) const {
  constexpr Index first_step = 1 << 8;
  constexpr Index longest_step = 1 << 14;
  const auto has_text = [&](int field) { return is_text(schema_->field(field)->type()->id()); };
  if (std::ranges::none_of(fields, has_text)) {
    return divide_up(batch_bytes / sizeof(double), std::max<Index>(1, std::ssize(fields)));
  }
  return row_bytes_ == 0 ? first_step : std::min(longest_step, divide_up(batch_bytes, row_bytes_));
}

bool ColumnarFile::fetch(const std::vector<int>& fields) {
  while (std::max(next_row_, wanted_.begin) < wanted_.end) {
    const auto batch = next_batch(fields, rows_to_fetch(fields));
    if (!batch) break;
    check(batch->Validate(), path());
    row_bytes_ = bytes_per_row(*batch);
    const Index first = std::exchange(next_row_, next_row_ + batch->num_rows());
    const Index begin = std::max(first, wanted_.begin);
    if (begin >= next_row_) continue;
    rest_ = batch->Slice(begin - first, std::min(next_row_, wanted_.end) - begin);
    return true;
  }
  return false;
}

std::vector<int> ColumnarFile::prepare(const std::vector<FileColumn>& columns,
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

FileContents ColumnarFile::convert(std::shared_ptr<arrow::Table> table,
                                   const std::vector<int>& fields,
                                   const std::vector<FileColumn>& columns,
                                   const std::vector<std::size_t>& kept, ThreadPool& pool,
                                   Index rows_before) const {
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
    contents.columns[column].push_back(convert_column(source, columns[column].reading, path()));
  });
  return contents;
}

void ColumnarFile::check_learnable(const arrow::Field& field, Pace pace) const {
  if (is_learnable(*field.type())) return;
  const bool training = pace == Pace::whole;
  throw InputError(fmt::format(
      "{}: cannot {} from the column {} of type {}; convert it{}", path(),
      training ? "learn" : "predict", quote(field.name()), field.type()->ToString(),
      training ? ", or train with --drop " + shell_word(field.name()) : " to numbers or text"));
}

}  // namespace shardboost::cli
