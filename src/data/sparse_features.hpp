#pragma once

#include <vector>

#include "data/binner.hpp"
#include "data/sparse_bins.hpp"
#include "data/table_part.hpp"

namespace shardboost {

/// Makes sparse the one-byte numeric features that are nearly always zero, or missing, if there are
/// enough of them to pay. That changes how bins are stored, and never a model.
BinMap choose_sparse_features(BinMap map, const std::vector<FeatureReader>& readers,
                              const TablePart& part, ThreadPool& pool);

/// Bins the features that have planes. Here and below, there is a reader for every feature.
Binner plane_binner(const BinMap& map, const std::vector<FeatureReader>& readers);

/// Bins the sparse features. A sparse column costs only as much as its entries.
RowEntries find_entries(const BinMap& map, const std::vector<FeatureReader>& readers, Index rows,
                        ThreadPool& pool);

}  // namespace shardboost
