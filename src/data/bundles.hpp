#pragma once

#include "data/sparse_bins.hpp"

namespace shardboost {

/// Bundles runs of neighbouring sparse features of which no row has two, such as the columns of a
/// one-hot code, where a plane of `pitch` bytes is cheaper than their entries. Sets the members of
/// `columns` that say so, and returns the number of bundles.
Index find_bundles(const RowEntries& rows, Index pitch, ThreadPool& pool,
                   Span<SparseColumn> columns);

}  // namespace shardboost
