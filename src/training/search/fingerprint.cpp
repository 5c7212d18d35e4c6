#include "training/search/fingerprint.hpp"

#include <atomic>
#include <functional>
#include <string_view>

#include "data/random.hpp"

namespace shardboost {
namespace {

constexpr Index block_rows = 4096;

class Hash {
 public:
  explicit Hash(std::uint64_t start) : value_(start) {}

  template <class T>
  void add(const T* values, Index count) {
    const std::string_view bytes(reinterpret_cast<const char*>(values), count * sizeof(T));
    value_ = random::derive(value_, std::hash<std::string_view>()(bytes));
  }

  /// What `read(rows, out)` writes.
  template <class T, class Read>
  void add_rows(Range rows, const Read& read) {
    std::vector<T> values(rows.size());
    read(rows, values.data());
    add(values.data(), rows.size());
  }

  [[nodiscard]] std::uint64_t value() const { return value_; }

 private:
  std::uint64_t value_;
};

void add_bins(Hash& hash, const Binning& binning, Range rows) {
  std::vector<std::uint8_t> bytes;
  const auto* stored = std::get_if<BinPlanes>(&binning.tables.front());
  if (stored == nullptr) {
    const auto& binner = std::get<Binner>(binning.tables.front());
    bytes.resize(rows.size() * binning.bins.planes);
    binner.bin({0, binner.features()}, rows, bytes.data(), rows.size());
  }
  const BinPlanes planes = stored != nullptr ? BinPlanes{stored->bytes + rows.begin, stored->pitch}
                                             : BinPlanes{bytes.data(), rows.size()};
  for (int plane = 0; plane < binning.bins.planes; ++plane) {
    hash.add(planes.plane(plane), rows.size());
  }
}

}  // namespace

std::size_t fingerprint(const Problem& problem) {
  const Labels& labels = problem.labels();
  Hash shape(problem.fold_binnings.size());
  for (const FeatureBins& feature : problem.binning.bins.features)
    shape.add(&feature.categorical, 1);
  for (const Feature& feature : problem.binning.schema.features) {
    shape.add(feature.name.data(), std::ssize(feature.name));
  }
  shape.add(labels.query_bounds().data(), std::ssize(labels.query_bounds()));

  std::atomic<std::uint64_t> sum = shape.value();
  problem.pool->run_ranges(labels.rows(), block_rows, [&](Range rows, int /*worker*/) {
    Hash hash(rows.begin);
    add_bins(hash, problem.binning, rows);
    for (const Binning& binning : problem.fold_binnings) add_bins(hash, binning, rows);
    hash.add_rows<double>(rows, std::bind_front(&Labels::read_targets, &labels));
    hash.add_rows<float>(rows, std::bind_front(&Labels::read_weights, &labels));
    if (labels.has_offsets()) {
      hash.add_rows<double>(rows, std::bind_front(&Labels::read_offsets, &labels));
    }
    for (int fold = 0; fold < problem.folds->count(); ++fold) {
      hash.add_rows<Role>(rows, std::bind_front(&FoldPlan::read_roles, problem.folds.get(), fold));
    }
    sum += hash.value();
  });
  return sum;
}

}  // namespace shardboost
