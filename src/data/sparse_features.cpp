#include "data/sparse_features.hpp"

#include <algorithm>
#include <cmath>
#include <cstring>
#include <numeric>

#include "data/cut_sample.hpp"
#include "data/gpu_features.hpp"

namespace shardboost {
namespace {

constexpr Index fewest_sparse_features = 48;
constexpr Index surveyed_rows = 512;

/// For each feature, about how many rows are not zero, and then how many are not missing.
std::vector<Index> count_rare_rows(const BinMap& map, const std::vector<FeatureReader>& readers,
                                   const TablePart& part, Index stride, ThreadPool& pool) {
  const Range own = part.own();
  const std::vector<Index> sample = spread_rows(own, stride);
  std::vector<Index> counts(2 * readers.size(), own.size());
  pool.run_ranges(std::ssize(readers), 64, [&](Range features, int /*worker*/) {
    std::vector<double> values(sample.size());
    for (Index feature = features.begin; feature < features.end; ++feature) {
      if (map.features[feature].categorical || map.features[feature].wide()) continue;
      const FeatureReader& reader = readers[feature];
      if (reader.cells().sparse()) {
        const bool absent_is_missing = std::isnan(reader.cells().absent<double>());
        counts[2 * feature + (absent_is_missing ? 1 : 0)] = reader.cells().listed_rows().size();
        continue;
      }
      reader.gather(sample, values.data());
      counts[2 * feature] = stride * std::ranges::count_if(values, [](double x) { return x != 0; });
      counts[2 * feature + 1] =
          stride * std::ranges::count_if(values, [](double x) { return !std::isnan(x); });
    }
  });
  part.peers().all_reduce(counts, ReduceOp::sum);
  return counts;
}

/// A binner of the features that `wanted` picks, as if they were all, and all had planes.
template <class Wanted>
Binner binner_of(const BinMap& map, const std::vector<FeatureReader>& readers, Wanted wanted) {
  std::vector<FeatureBins> bins;
  std::vector<FeatureReader> picked;
  for (std::size_t feature = 0; feature < readers.size(); ++feature) {
    if (!wanted(map.features[feature], readers[feature])) continue;
    bins.push_back(map.features[feature]);
    bins.back().sparse = false;
    picked.push_back(readers[feature]);
  }
  return {BinMap(std::move(bins)), std::move(picked)};
}

/// Lists the entries of some rows feature by feature, and then sorts them by row.
class EntryLister {
 public:
  explicit EntryLister(Range rows) : rows_(rows) {}

  void add_column(const FeatureBins& bins, const Cells& cells) {
    const Span<const std::int32_t> listed = cells.listed_rows();
    for (Index k = cells.first_entry_from(rows_.begin); k < listed.size() && listed[k] < rows_.end;
         ++k) {
      add(bins, listed[k] - rows_.begin, bins.bin_of(cells.entry(k)));
    }
  }

  void add_plane(const FeatureBins& bins, const std::uint8_t* plane) {
    constexpr Index word_rows = sizeof(std::uint64_t);
    const std::uint64_t all_common = 0x0101010101010101ULL * bins.common_bin;
    for (Index first = 0; first < rows_.size(); first += word_rows) {
      std::uint64_t word = 0;
      std::memcpy(&word, plane + first, word_rows);
      if (word == all_common) continue;
      for (Index row = first; row < std::min(rows_.size(), first + word_rows); ++row) {
        add(bins, row, plane[row]);
      }
    }
  }

  [[nodiscard]] RowEntries by_row() const {
    RowEntries sorted{.starts = std::vector<Index>(rows_.size() + 2),
                      .entries = std::vector<std::uint32_t>(found_.size())};
    for (const Found& found : found_) ++sorted.starts[found.row + 2];
    std::partial_sum(sorted.starts.begin(), sorted.starts.end(), sorted.starts.begin());
    for (const Found& found : found_) sorted.entries[sorted.starts[found.row + 1]++] = found.entry;
    sorted.starts.pop_back();
    return sorted;
  }

 private:
  struct Found {
    std::uint32_t row;
    std::uint32_t entry;
  };

  void add(const FeatureBins& bins, Index row, int bin) {
    if (bin == bins.common_bin) return;
    found_.push_back({static_cast<std::uint32_t>(row), Entry::of(bins.plane, bin)});
  }

  Range rows_;
  std::vector<Found> found_;
};

/// Whether a sparse feature's entries are among those of its column.
bool is_listed(const FeatureBins& bins, const FeatureReader& reader) {
  return reader.cells().sparse() && bins.common_bin == bins.bin_of(reader.cells().absent<double>());
}

}  // namespace

BinMap choose_sparse_features(BinMap map, const std::vector<FeatureReader>& readers,
                              const TablePart& part, ThreadPool& pool) {
  if (std::ssize(readers) < fewest_sparse_features || part.peers().any(gpu_of(readers).has_value()))
    return map;
  const Index rows = part.rows();
  const Index stride = divide_up(rows, surveyed_rows);
  const std::vector<Index> counts = count_rare_rows(map, readers, part, stride, pool);
  const auto rare_rows = [&](Index feature) {
    return std::min(counts[2 * feature], counts[2 * feature + 1]);
  };
  // Listing a dense column takes long, and its plane is smaller than the column itself.
  constexpr Index rows_per_entry_if_dense = 32;
  const bool any_listed = part.peers().any(std::ranges::any_of(
      readers, [](const FeatureReader& reader) { return reader.cells().sparse(); }));
  const Index rows_per_entry = any_listed ? cells_per_entry : rows_per_entry_if_dense;
  std::vector<Index> chosen;
  for (Index feature = 0; feature < std::ssize(readers); ++feature) {
    if (rare_rows(feature) * rows_per_entry <= rows) chosen.push_back(feature);
  }
  if (std::ssize(chosen) < std::max(fewest_sparse_features, std::ssize(readers) / 4)) return map;
  chosen.resize(std::min<std::size_t>(chosen.size(), Entry::most_features));
  for (const Index feature : chosen) {
    FeatureBins& bins = map.features[feature];
    bins.sparse = true;
    bins.common_bin = static_cast<std::uint8_t>(
        rare_rows(feature) == counts[2 * feature] ? bins.bin_of(0) : missing_bin);
    // What the survey did not see may yet be there.
    const Index seen = rare_rows(feature) + (any_listed ? 1 : stride / 2 + 1);
    bins.rare_share = static_cast<float>(seen) / static_cast<float>(rows);
  }
  return BinMap(std::move(map.features));
}

Binner plane_binner(const BinMap& map, const std::vector<FeatureReader>& readers) {
  if (map.sparse_features == 0) return {map, readers};
  return binner_of(map, readers, [](const FeatureBins& bins, auto&) { return !bins.sparse; });
}

RowEntries find_entries(const BinMap& map, const std::vector<FeatureReader>& readers, Index rows,
                        ThreadPool& pool) {
  if (map.sparse_features == 0) return {};
  const Binner binner = binner_of(map, readers, [](const FeatureBins& bins, const auto& reader) {
    return bins.sparse && !is_listed(bins, reader);
  });
  // Each part goes through all features, so it needs enough entries to be worth that.
  constexpr Index planes_at_once = 64;
  const auto rows_for_all = static_cast<Index>(64. * map.sparse_features / map.entries_per_row);
  const Index part_rows =
      std::clamp<Index>(std::min(rows_for_all, divide_up(rows, pool.size())), 2048, 1 << 16);
  std::vector<RowEntries> parts(divide_up(rows, part_rows));
  pool.run_ranges(rows, part_rows, [&](Range part, int /*worker*/) {
    EntryLister lister(part);
    const Index pitch = round_up(part.size(), 64) + 64;
    std::vector<std::uint8_t> planes(std::min(planes_at_once, binner.features()) * pitch);
    Index binned = 0;
    for (std::size_t feature = 0; feature < readers.size(); ++feature) {
      const FeatureBins& bins = map.features[feature];
      if (!bins.sparse) continue;
      if (is_listed(bins, readers[feature])) {
        lister.add_column(bins, readers[feature].cells());
        continue;
      }
      if (binned % planes_at_once == 0) {
        binner.bin({binned, std::min(binner.features(), binned + planes_at_once)}, part,
                   planes.data(), pitch);
      }
      lister.add_plane(bins, &planes[binned++ % planes_at_once * pitch]);
    }
    parts[part.begin / part_rows] = lister.by_row();
  });

  RowEntries all{.starts = {0}};
  all.entries.reserve(std::transform_reduce(parts.begin(), parts.end(), std::size_t{0}, std::plus(),
                                            [](const auto& part) { return part.entries.size(); }));
  for (RowEntries& part : parts) {
    all.append(part, {0, std::ssize(part.starts) - 1});
    part = {};
  }
  return all;
}

}  // namespace shardboost
