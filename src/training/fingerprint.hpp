#pragma once

#include <string>

namespace shardboost {

struct Problem;

/// A hash of all that fits see of a problem's tables: their cuts, bins, labels and folds. It is the
/// same however processes divide the rows, and all of them must ask.
std::string fingerprint(const Problem& problem);

}  // namespace shardboost
