#include "training/binning.hpp"

#include <fmt/format.h>

#include "data/cuts.hpp"
#include "data/sparse_features.hpp"
#include "data/text.hpp"

namespace shardboost {
namespace {

void add_table(Binning& binning, const std::vector<FeatureReader>& readers, Index rows,
               ThreadPool& pool) {
  binning.tables.emplace_back(plane_binner(binning.bins, readers));
  binning.entries.push_back(
      std::make_shared<const RowEntries>(find_entries(binning.bins, readers, rows, pool)));
}

}  // namespace

Binning Binning::find(Schema schema, const Table& table, const CountedRows& counted, int max_bin,
                      ThreadPool& pool) {
  std::vector<FeatureReader> readers;
  counted.part().check([&] { readers = match_features(schema, table); });
  BinMap bins = choose_sparse_features(find_bins(schema, readers, counted, max_bin, pool), readers,
                                       counted.part(), pool);
  Binning binning{.schema = std::move(schema), .bins = std::move(bins), .tables = {}};
  add_table(binning, readers, table.rows, pool);
  return binning;
}

void Binning::add_validation(const Table& table, ThreadPool& pool) {
  add_table(*this, match_features(schema, table, CellError::Source::validation), table.rows, pool);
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
