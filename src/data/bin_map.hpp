#pragma once

#include <cmath>
#include <cstdint>
#include <vector>

#include "data/cut_search.hpp"
#include "shardboost/schema.hpp"

namespace shardboost {

inline constexpr int missing_bin = 0;
inline constexpr int bins_in_a_byte = 256;
/// A sparse feature's entry costs a histogram about as much as this many cells of a plane.
inline constexpr int cells_per_entry = 8;

/// How one feature's values become bins. Bin 0 is for missing values. A number's bin is one more
/// than the count of cuts below it; a category's is one more than its position in the schema.
struct FeatureBins {
  bool categorical = false;
  int count = 0;
  std::vector<double> cuts;
  /// The plane of the binned matrix that has the low byte. A wide feature's high byte is in the
  /// next. A sparse feature has no plane, and this is its number among the sparse ones.
  int plane = 0;
  /// Nearly all rows have `common_bin`, and only the others, about `rare_share`, are stored.
  bool sparse = false;
  std::uint8_t common_bin = 0;
  float rare_share = 1;

  [[nodiscard]] bool wide() const { return count > bins_in_a_byte; }

  [[nodiscard]] int bin_of(double value) const { return bin_among(cuts, value); }
};

struct BinMap {
  /// `cuts` has an ascending list for each feature, empty for a categorical one.
  BinMap(const Schema& schema, std::vector<std::vector<double>> cuts) {
    for (std::size_t index = 0; index < cuts.size(); ++index) {
      const Feature& feature = schema.features[index];
      const auto values = feature.categorical ? feature.categories.size() : cuts[index].size() + 1;
      features.push_back({.categorical = feature.categorical,
                          .count = static_cast<int>(values) + 1,
                          .cuts = std::move(cuts[index])});
    }
    number_features();
  }

  explicit BinMap(std::vector<FeatureBins> bins) : features(std::move(bins)) { number_features(); }

  /// The work of adding an average row to a histogram, in cells of a plane; at least 1.
  [[nodiscard]] Index cells_per_row() const {
    return planes + static_cast<Index>(std::ceil(cells_per_entry * entries_per_row));
  }

  /// What an average row takes to list its sparse features' entries, and to filter them.
  [[nodiscard]] double sparse_bytes_per_row() const {
    return sparse_features == 0 ? 0 : sizeof(Index) + 2 * sizeof(std::uint32_t) * entries_per_row;
  }

  std::vector<FeatureBins> features;
  int planes = 0;
  int sparse_features = 0;
  double entries_per_row = 0;

 private:
  void number_features() {
    for (FeatureBins& bins : features) {
      bins.plane = bins.sparse ? sparse_features++ : planes;
      planes += bins.sparse ? 0 : bins.wide() ? 2 : 1;
      entries_per_row += bins.sparse ? bins.rare_share : 0;
    }
  }
};

}  // namespace shardboost
