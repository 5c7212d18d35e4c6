#include "training/binning.hpp"

#include <fmt/format.h>

#include "data/cuts.hpp"
#include "data/text.hpp"

namespace shardboost {

Binning Binning::find(Schema schema, const Table& table, const CountedRows& counted, int max_bin,
                      ThreadPool& pool) {
  std::vector<FeatureReader> readers = match_features(schema, table);
  BinMap bins = find_bins(schema, readers, counted, max_bin, pool);
  Binning binning{.schema = std::move(schema), .bins = std::move(bins), .tables = {}};
  binning.tables.emplace_back(Binner(binning.bins, std::move(readers)));
  return binning;
}

void Binning::add_validation(const Table& table) {
  tables.emplace_back(Binner(bins, match_features(schema, table, CellError::Source::validation)));
}

void Binning::warn_of_full_dictionaries(const Observer& observer) const {
  constexpr std::size_t most = max_feature_bins - 1;
  for (const Feature& feature : schema.features) {
    if (feature.categories.size() < most || !observer.on_warning) continue;
    observer.on_warning(fmt::format(
        "the column {} has {} or more categories; any beyond the {} most frequent count as missing",
        quote(feature.name), most, most));
  }
}

}  // namespace shardboost
