#include "data/cuts.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <cstdint>
#include <limits>
#include <memory>
#include <numeric>

#include "data/cut_sample.hpp"
#include "data/float_bits.hpp"
#include "data/radix_sort.hpp"

namespace shardboost {
namespace {

double cut_between(double below, double above) {
  const double middle = below / 2 + above / 2;
  return middle >= below && middle < above ? middle : below;
}

/// Finds one feature's cuts after another, in memory that it keeps.
class CutFinder {
 public:
  /// The sample is `values` and so many more `zeros`.
  std::vector<double> find(Span<const double> values, Index zeros, Index bins) {
    count_distinct_values(values);
    if (zeros > 0) add_zeros(static_cast<std::uint32_t>(zeros));

    const auto capped = [cap = static_cast<std::uint32_t>(fair_share(bins))](std::uint32_t count) {
      return std::min(count, cap);
    };
    Index rows_left =
        std::transform_reduce(counts_.begin(), counts_.end(), 0U, std::plus(), capped);

    std::vector<double> cuts;
    Index rows_in_bin = 0;
    for (std::size_t value = 0; value + 1 < counts_.size() && bins > 1; ++value) {
      rows_in_bin += capped(counts_[value]);
      const Index next = capped(counts_[value + 1]);
      // Closes the bin if the next value would take it further from an even share of what is left.
      if ((2 * rows_in_bin + next) * bins < 2 * rows_left) continue;
      cuts.push_back(cut_between(from_sort_key(keys_[value]), from_sort_key(keys_[value + 1])));
      rows_left -= std::exchange(rows_in_bin, 0);
      --bins;
    }
    return cuts;
  }

  [[nodiscard]] Index distinct_values() const { return std::ssize(counts_); }

 private:
  void count_distinct_values(Span<const double> values) {
    keys_.resize(values.size());
    std::size_t present = 0;
    for (const double value : values) {
      keys_[present] = sort_key<std::uint64_t>(value);
      present += std::isnan(value) ? 0 : 1;
    }
    keys_.resize(present);
    radix_sort(keys_, scratch_);

    // No branch, since whether a value repeats cannot be predicted.
    counts_.resize(present);
    std::size_t distinct = 0;
    std::uint32_t repeats = 0;
    most_repeats_ = 0;
    for (std::size_t k = 0; k < present; ++k) {
      const bool last = k + 1 == present || keys_[k] != keys_[k + 1];
      keys_[distinct] = keys_[k];
      counts_[distinct] = ++repeats;
      most_repeats_ = std::max(most_repeats_, repeats);
      distinct += last ? 1 : 0;
      repeats *= last ? 0 : 1;
    }
    counts_.resize(distinct);
    keys_.resize(distinct);
    present_ = static_cast<Index>(present);
  }

  void add_zeros(std::uint32_t zeros) {
    const auto key = sort_key<std::uint64_t>(0.0);
    const Index place = std::ranges::lower_bound(keys_, key) - keys_.begin();
    if (place == std::ssize(keys_) || keys_[place] != key) {
      keys_.insert(keys_.begin() + place, key);
      counts_.insert(counts_.begin() + place, 0);
    }
    counts_[place] += zeros;
    most_repeats_ = std::max(most_repeats_, counts_[place]);
    present_ += zeros;
  }

  /// A value fills one bin at most, however common it is. This is the count of rows that does so.
  [[nodiscard]] Index fair_share(Index bins) const {
    if (std::ssize(counts_) <= bins) return 1;
    for (Index cap = divide_up(present_, bins);;) {
      if (most_repeats_ < cap) return cap;
      Index full_bins = 0;
      Index other_rows = 0;
      for (const Index count : counts_) count >= cap ? ++full_bins : other_rows += count;
      const Index share = full_bins < bins ? divide_up(other_rows, bins - full_bins) : cap;
      if (share >= cap) return cap;
      cap = share;
    }
  }

  std::vector<std::uint64_t> keys_;
  std::vector<std::uint64_t> scratch_;
  std::vector<std::uint32_t> counts_;
  std::uint32_t most_repeats_ = 0;
  Index present_ = 0;
};

/// Sets `cuts`, and returns the number of distinct values that the sample has of each feature.
std::vector<Index> cut_samples(CutSample& sample, Span<const Index> features, int max_bin,
                               bool absent_is_missing, ThreadPool& pool,
                               std::vector<std::vector<double>>& cuts) {
  std::vector<Index> distinct(cuts.size());
  std::vector<CutFinder> finders(pool.size());
  sample.for_each(features, pool, [&](Index feature, Span<const double> values, int worker) {
    const Index zeros = absent_is_missing ? 0 : sample.size() - values.size();
    cuts[feature] = finders[worker].find(values, zeros, max_bin - 1);
    distinct[feature] = finders[worker].distinct_values();
  });
  return distinct;
}

/// Cuts features between their extremes in all rows. A sample can miss a rare flag altogether.
void cut_extremes(const std::vector<FeatureReader>& readers, const GpuFeatures* gpu,
                  Span<const Index> features, const CountedRows& counted, ThreadPool& pool,
                  std::vector<std::vector<double>>& cuts) {
  constexpr Index block_rows = CutSample::block_rows;
  struct Extremes {
    double low = std::numeric_limits<double>::infinity();
    double high = -std::numeric_limits<double>::infinity();

    void include(Extremes other) {
      low = std::min(low, other.low);  // These pass over a NaN.
      high = std::max(high, other.high);
    }
  };
  std::vector<std::vector<Extremes>> found(pool.size(), std::vector<Extremes>(features.size()));
  std::vector<Index> dense;
  std::vector<double> entries;
  const Index own_count = counted.own_count();
  if (gpu != nullptr) {
    const auto pairs = gpu->extremes(features, [&](Index row) { return counted.has(row); });
    for (Index k = 0; k < features.size(); ++k) {
      found[0][k].include({pairs[k].first, pairs[k].second});
    }
  }
  for (Index k = 0; k < features.size() && gpu == nullptr; ++k) {
    const Cells& cells = readers[features[k]].cells();
    if (!cells.sparse()) {
      dense.push_back(k);
      continue;
    }
    take_entries(cells, [&](Index row) { return counted.has(row); }, entries);
    if (std::ssize(entries) < own_count) entries.push_back(cells.absent<double>());
    for (const double value : entries) found[0][k].include({value, value});
  }
  pool.run_ranges(counted.table_rows(), block_rows, [&](Range rows, int worker) {
    std::array<double, block_rows> values;
    for (const Index k : dense) {
      readers[features[k]].read(rows, values.data());
      Extremes extremes = found[worker][k];
      for (Index row = 0; row < rows.size(); ++row) {
        if (counted.has(rows.begin + row)) extremes.include({values[row], values[row]});
      }
      found[worker][k] = extremes;
    }
  });
  counted.part().peers().trade([&](Message& out) { out.put(found); },
                               [&](int /*rank*/, Message& in) {
                                 for (const auto& part : in.next<decltype(found)>()) {
                                   for (Index k = 0; k < features.size(); ++k)
                                     found[0][k].include(part[k]);
                                 }
                               });
  for (Index k = 0; k < features.size(); ++k) {
    Extremes all;
    for (const auto& part : found) all.include(part[k]);
    // Adding zero makes the two zeros one, whichever a thread saw first.
    if (all.low < all.high) cuts[features[k]] = {cut_between(all.low + 0.0, all.high + 0.0)};
  }
}

}  // namespace

BinMap find_bins(const Schema& schema, const std::vector<FeatureReader>& readers,
                 const CountedRows& counted, int max_bin, ThreadPool& pool) {
  std::vector<Index> features;
  for (Index feature = 0; feature < std::ssize(readers); ++feature) {
    if (!schema.features[feature].categorical) features.push_back(feature);
  }
  std::vector<std::vector<double>> cuts(readers.size());
  const auto gpu = gpu_of(readers) ? std::make_unique<GpuFeatures>(readers) : nullptr;
  // A feature is settled by the first sample that shows enough distinct values of it.
  struct Stage {
    Index rows;
    Index enough;
  };
  const Index bins = std::max(max_bin, bins_in_a_byte);
  for (const Stage stage : {Stage{64 * bins, 16 * bins}, Stage{256 * bins, 2}}) {
    if (features.empty()) break;
    CutSample sample(readers, gpu.get(), counted, stage.rows);
    const std::vector<Index> distinct =
        cut_samples(sample, features, max_bin, schema.absent_is_missing, pool, cuts);
    const bool all_rows = sample.size() == counted.count();
    std::erase_if(features, [&](Index k) { return all_rows || distinct[k] >= stage.enough; });
  }
  if (!features.empty() && max_bin > 2)
    cut_extremes(readers, gpu.get(), features, counted, pool, cuts);
  return {schema, std::move(cuts)};
}

}  // namespace shardboost
