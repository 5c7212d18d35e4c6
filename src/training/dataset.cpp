#include <algorithm>
#include <cstring>
#include <list>

#include "data/choose_devices.hpp"
#include "data/doubtful_columns.hpp"
#include "data/gpu_binner.hpp"
#include "data/long_integers.hpp"
#include "data/schema_inference.hpp"
#include "runtime/back_ends.hpp"
#include "runtime/host_resources.hpp"
#include "runtime/host_transfer.hpp"
#include "training/binning.hpp"

namespace shardboost {
namespace {

/// The same without the features' columns, and with the other columns in memory of its own.
LabelledTable copy_labels(LabelledTable data, ThreadPool& pool) {
  const auto storage = std::make_shared<std::list<std::shared_ptr<void>>>();
  const auto own = [&](Column& column) {
    const Index rows = column.listed_rows ? column.listed_rows->size() : data.features.rows;
    if (column.listed_rows) {
      const auto listed = std::make_shared<std::vector<std::int32_t>>(column.listed_rows->begin(),
                                                                      column.listed_rows->end());
      storage->emplace_back(listed);
      column.listed_rows = *listed;
    }
    const Index bytes = value_bytes(column.type);
    // On huge pages, and by all threads: the first touch of small ones costs more than the copy.
    const std::shared_ptr<void>& values =
        storage->emplace_back(allocate_on_host(rows * bytes), release_on_host);
    const auto* const from = static_cast<const std::byte*>(column.data);
    auto* const to = static_cast<std::byte*>(values.get());
    if (column.stride == bytes) {
      copy_in_parallel(pool, to, from, rows * bytes);
    } else {
      for (Index row = 0; row < rows; ++row) {
        std::memcpy(to + row * bytes, from + row * column.stride, bytes);
      }
    }
    column.data = to;
    column.stride = bytes;
  };
  own(data.target);
  for (std::optional<Column>* column : {&data.weight, &data.offset, &data.query}) {
    if (*column) own(**column);
  }
  data.features = {
      .rows = data.features.rows, .columns = {}, .named = data.features.named, .storage = storage};
  return data;
}

}  // namespace

Dataset::Dataset(const LabelledTable& data, const DatasetOptions& options) {
  Parameters{.max_bin = options.max_bin}.validate();
  // On a busy machine, starting and joining a thread takes longer than a small table does.
  constexpr Index cells_worth_a_thread = Index{1} << 15;
  const Index cells = data.features.rows * std::ssize(data.features.columns);
  const DeviceSet host = DeviceSet::cpu(static_cast<int>(
      std::clamp<Index>(cells / cells_worth_a_thread, 1, host_threads(options.resources))));
  Stream& stream = host.stream(ShardId(0));
  // Each run checks the target against its own objective; this one takes any numbers.
  const bool text = data.target.type == ColumnType::category;
  const Labels labels = Labels::for_training(
      data, text ? std::nullopt : std::optional(Objective::squared_error), stream.pool());

  auto contents = std::make_shared<Contents>(
      Contents{.labelled = copy_labels(data, stream.pool()),
               .max_bin = options.max_bin,
               .binning = Binning::find(infer_schema(data, labels, stream.pool()), data.features,
                                        labels, options.max_bin, stream.pool()),
               .planes = {}});
  Binning& binning = contents->binning;
  binning.warn_of_full_dictionaries(options.observer);
  warn_of_long_integers(data.features, options.observer, stream.pool());
  warn_of_doubtful_columns(data.features, labels, options.observer);
  if (GpuBinner* on_gpu = std::get<Binner>(binning.tables.front()).on_gpu()) {
    on_gpu->keep_bins();
  } else {
    constexpr std::size_t always_fits = std::size_t{64} << 20;
    const auto bytes = static_cast<std::size_t>(labels.rows() * binning.bins.planes);
    if (bytes > always_fits && bytes > free_host_memory()) {
      throw_out_of_memory(Device{}, bytes, free_host_memory());
    }
    contents->planes.resize(bytes);
    bin_rows(stream, std::get<Binner>(binning.tables.front()), {0, labels.rows()},
             contents->planes.data(), labels.rows());
    binning.tables.front() = BinPlanes{contents->planes.data(), labels.rows()};
  }
  contents_ = std::move(contents);
}

Index Dataset::rows() const { return contents_->labelled.features.rows; }

const std::vector<Feature>& Dataset::features() const { return contents_->binning.schema.features; }

int Dataset::max_bin() const { return contents_->max_bin; }

}  // namespace shardboost
