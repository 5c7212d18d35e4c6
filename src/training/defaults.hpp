#pragma once

#include <string>

#include "data/labels.hpp"
#include "shardboost/parameters.hpp"

namespace shardboost {

/// Chooses the trees for accuracy, from the objective and the table's size alone. If the user has
/// set any parameter of the trees, the others keep their plain values, since that choice was made
/// with those in mind. A run's rounds, folds and devices play no part, so the best round of `cv`
/// means the same in `train`.
Parameters adapt_defaults(const Parameters& given, const Labels& labels, Index features,
                          bool holds_rows_out);

/// For the user: what `adapt_defaults` changed, or nothing.
std::string describe_adapted(const Parameters& given, const Parameters& adapted);

}  // namespace shardboost
