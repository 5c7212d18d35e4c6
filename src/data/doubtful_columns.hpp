#pragma once

#include "data/labels.hpp"
#include "shardboost/observer.hpp"

namespace shardboost {

/// Warns of features that look like an id, or like a copy of the target: either makes held-out
/// scores promise more than new rows will give. Looks at a sample of the first process's rows, and
/// passes over columns that are sparse or on a GPU.
void warn_of_doubtful_columns(const Table& table, const Labels& labels, const Observer& observer);

}  // namespace shardboost
