#include "data/gpu_features.hpp"

#include <algorithm>
#include <memory>
#include <mutex>

#include "data/text.hpp"
#include "runtime/gpu_memory.hpp"
#include "shardboost/runtime/launch.hpp"

namespace shardboost {
namespace {

GpuCells checked_cells(const GpuColumn& source) {
  const Column& column = source.column;
  const auto refuse = [&](const char* problem) {
    throw InputError("the column " + quote(column.name) + " is on a GPU, " + problem);
  };
  if (column.type == ColumnType::category || column.listed_rows) {
    refuse("so it must be dense and hold numbers");
  }
  if (source.rows > 0 && column.data == nullptr) refuse("and points to no data");
  const Index size = value_bytes(column.type);
  if (reinterpret_cast<std::uintptr_t>(column.data) % size != 0 || column.stride % size != 0) {
    refuse("so its values must be aligned; pass a copy of the array");
  }
  return {static_cast<const std::byte*>(column.data), column.stride, column.type};
}

struct GatherSample {
  const GpuCells* cells;
  const Index* features;
  const Index* rows;
  Index row_count;
  double* out;

  SB_HOST_DEVICE auto operator()(Index batch) const {
    return [own = cells[features[batch]], rows = rows, values = out + batch * row_count](Index k) {
      values[k] = own.at(rows[k]);
    };
  }
};

/// No number's key, nor its complement, is zero.
struct FindExtremeKeys {
  using Total = Totals<ReduceOp::max, 2>;

  const GpuCells* cells;
  const Index* features;
  const std::uint8_t* counts;

  SB_HOST_DEVICE auto operator()(Index batch) const {
    return [own = cells[features[batch]], counts = counts](Index row, Total& total) {
      const double value = own.at(row);
      if (counts[row] == 0 || value != value) return;
      total.add(0, ~sort_key<std::uint64_t>(value));
      total.add(1, sort_key<std::uint64_t>(value));
    };
  }
};

}  // namespace

std::optional<Device> gpu_of(const std::vector<FeatureReader>& readers) {
  const auto device = [](const FeatureReader& reader) {
    return reader.on_gpu() != nullptr ? reader.on_gpu()->column.device : Device{};
  };
  const Device first = readers.empty() ? Device{} : device(readers.front());
  for (const FeatureReader& reader : readers) {
    if (device(reader) == first) continue;
    throw InputError("a table has features on both " + first.name() + " and " +
                     device(reader).name() + "; move them to one device");
  }
  return first.is_gpu() ? std::optional(first) : std::nullopt;
}

GpuFeatures::GpuFeatures(const std::vector<FeatureReader>& readers)
    : GpuFeatures(readers, DeviceSet(std::vector{gpu_of(readers).value()}, 1)) {}

GpuFeatures::GpuFeatures(const std::vector<FeatureReader>& readers, DeviceSet device)
    : readers_(readers), device_(std::move(device)), cells_(stream(), std::ssize(readers)) {
  std::vector<GpuCells> cells;
  cells.reserve(readers.size());
  for (const FeatureReader& reader : readers) cells.push_back(checked_cells(*reader.on_gpu()));
  cells_.upload(cells);
}

void GpuFeatures::gather(Span<const Index> features, Span<const Index> rows,
                         std::vector<double>* values, ThreadPool& pool) const {
  if (rows.empty()) {
    std::fill_n(values, features.size(), std::vector<double>());
    return;
  }
  constexpr Index values_at_once = Index{1} << 20;
  const Index at_once = std::min(features.size(), std::max<Index>(1, values_at_once / rows.size()));
  const std::lock_guard lock(stream().mutex());
  const Stream::Scope scope(stream());
  const Buffer<Index> own_features(stream(), features);
  const Buffer<Index> own_rows(stream(), rows);
  Buffer<double> sample(stream(), at_once * rows.size());
  const auto slot = stream().shares_host_memory()
                        ? nullptr
                        : TransferSlot::open(stream(), sample.size() * sizeof(double));
  const double* fetched = slot ? reinterpret_cast<const double*>(slot->data()) : sample.data();
  for (Index first = 0; first < features.size(); first += at_once) {
    const Index count = std::min(at_once, features.size() - first);
    for_each(stream(), {.batches = count, .count = rows.size()},
             GatherSample{cells(), own_features.data() + first, own_rows.data(), rows.size(),
                          sample.data()});
    if (slot) {
      slot->fetch(sample.data(), count * rows.size() * sizeof(double));
      slot->await();
    }
    pool.run(count, [&](Index k, int /*worker*/) {
      values[first + k].assign(fetched + k * rows.size(), fetched + (k + 1) * rows.size());
    });
  }
}

std::vector<std::pair<double, double>> GpuFeatures::extremes(
    Span<const Index> features, FunctionRef<bool(Index row)> counts) const {
  const std::lock_guard lock(stream().mutex());
  const Stream::Scope scope(stream());
  const Index rows = column(0).rows;
  Buffer<std::uint8_t> counted(stream(), rows);
  stream().upload_planes(counted.data(), {.count = rows},
                         [&](Range part, std::byte* out, std::size_t /*pitch*/) {
                           for (Index row = part.begin; row < part.end; ++row) {
                             *out++ = static_cast<std::byte>(counts(row));
                           }
                         });
  const Buffer<Index> own_features(stream(), features);
  Buffer<std::uint64_t> keys(stream(), 2 * features.size());
  keys.zero();
  reduce_each(stream(), {.batches = features.size(), .count = rows},
              FindExtremeKeys{cells(), own_features.data(), counted.data()}, keys.data());

  const std::vector<std::uint64_t> found = keys.download();
  constexpr double none = std::numeric_limits<double>::quiet_NaN();
  std::vector<std::pair<double, double>> extremes(features.size(), {none, none});
  for (Index k = 0; k < features.size(); ++k) {
    if (found[2 * k] == 0) continue;
    extremes[k] = {from_sort_key(~found[2 * k]), from_sort_key(found[2 * k + 1])};
  }
  return extremes;
}

}  // namespace shardboost
