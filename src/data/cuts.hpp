#pragma once

#include <vector>

#include "data/bin_map.hpp"
#include "data/counted_rows.hpp"
#include "data/features.hpp"

namespace shardboost {

/// Cuts each numeric feature into at most `max_bin - 1` runs of values that are about equally
/// common in a sample of the counted rows. Targets play no part.
BinMap find_bins(const Schema& schema, const std::vector<FeatureReader>& readers,
                 const CountedRows& counted, int max_bin, ThreadPool& pool);

}  // namespace shardboost
