#include <fmt/format.h>

#include <algorithm>
#include <deque>
#include <system_error>
#include <utility>

#include "data/arrow_column.hpp"
#include "data/text.hpp"
#include "shardboost/arrow.hpp"
#include "shardboost/runtime/thread_pool.hpp"

namespace shardboost {
namespace {

/// One of Arrow's structures, released at the end of its life.
template <class T>
struct ArrowOwned {
  ArrowOwned() = default;
  explicit ArrowOwned(T& source) : value(source) { source.release = nullptr; }
  ArrowOwned(const ArrowOwned&) = delete;
  ArrowOwned& operator=(const ArrowOwned&) = delete;
  ~ArrowOwned() {
    if (value.release != nullptr) value.release(&value);
  }

  T value{};
};

using ArrowBatches = std::deque<ArrowOwned<ArrowArray>>;

void check_stream(ArrowArrayStream& stream, int status) {
  if (status == 0) return;
  const char* const message = stream.get_last_error(&stream);
  throw InputError("the Arrow stream failed: " + (message == nullptr
                                                      ? std::generic_category().message(status)
                                                      : printable(message)));
}

/// Leaves out empty ones, whose buffers may be absent.
std::shared_ptr<ArrowBatches> read_batches(ArrowArrayStream& stream) {
  auto batches = std::make_shared<ArrowBatches>();
  while (true) {
    ArrowOwned<ArrowArray> batch;
    check_stream(stream, stream.get_next(&stream, &batch.value));
    if (batch.value.release == nullptr) return batches;
    if (batch.value.length > 0) batches->emplace_back(batch.value);
  }
}

void refuse_null_rows(const ArrowBatches& batches) {
  Index first_row = 0;
  for (const auto& batch : batches) {
    ArrowChunk(batch.value).for_each_null([&](Index row) {
      throw InputError(fmt::format("row {} is null as a whole; remove it", first_row + row));
    });
    first_row += batch.value.length;
  }
}

std::vector<ArrowColumn> find_arrow_columns(const ArrowSchema& schema, const ArrowBatches& batches,
                                            const ArrowOptions& options) {
  const bool records = std::string_view(schema.format) == "+s";
  if (records) refuse_null_rows(batches);
  std::vector<ArrowColumn> columns;
  for (Index index = 0; index < (records ? schema.n_children : 1); ++index) {
    const ArrowSchema& field = records ? *schema.children[index] : schema;
    ArrowColumn column{.name = field.name == nullptr ? "" : field.name, .schema = &field};
    if (options.wanted && !options.wanted(column.name)) continue;
    for (const auto& batch : batches) {
      column.chunks.emplace_back(records ? *batch.value.children[index] : batch.value, batch.value);
    }
    columns.push_back(std::move(column));
  }
  return columns;
}

ImportedColumn import_arrow_column(const ArrowColumn& source) {
  if (auto categories = import_arrow_categories(source)) return std::move(*categories);
  const ArrowSchema* const dictionary = source.schema->dictionary;
  if (dictionary == nullptr) {
    if (auto numbers = import_arrow_numbers(source)) return std::move(*numbers);
  }
  throw InputError(fmt::format(
      "the column {} has a type that cannot be learnt from ({}Arrow's format {}); drop it, or "
      "convert it to numbers, dates or text",
      quote(source.name), dictionary == nullptr ? "" : "a dictionary of ",
      quote(dictionary == nullptr ? source.format() : dictionary->format)));
}

}  // namespace

Table import_arrow(ArrowArrayStream& stream, const ArrowOptions& options) {
  if (stream.release == nullptr) throw InputError("the Arrow stream has been read already");
  ArrowOwned<ArrowArrayStream> source(stream);
  ArrowOwned<ArrowSchema> schema;
  check_stream(source.value, source.value.get_schema(&source.value, &schema.value));
  const auto batches = read_batches(source.value);
  const auto columns = find_arrow_columns(schema.value, *batches, options);

  Table table;
  for (const auto& batch : *batches) table.rows += batch.value.length;
  table.columns.resize(columns.size());
  // A column that owns no memory holds the batches, so they go as soon as none needs them.
  const auto storage = std::make_shared<std::vector<std::shared_ptr<const void>>>(columns.size());
  table.storage = storage;

  constexpr Index cells_worth_a_thread = Index{1} << 18;
  const Index useful =
      std::min(std::ssize(columns), table.rows * std::ssize(columns) / cells_worth_a_thread);
  const int allowed = useful <= 1 ? 1 : options.threads > 0 ? options.threads : available_cores();
  ThreadPool pool(static_cast<int>(std::clamp<Index>(useful, 1, allowed)));
  pool.run(std::ssize(columns), [&](Index index, int) {
    ImportedColumn imported = import_arrow_column(columns[index]);
    table.columns[index] = std::move(imported.column);
    (*storage)[index] = imported.storage ? imported.storage : batches;
  });
  return table;
}

}  // namespace shardboost
