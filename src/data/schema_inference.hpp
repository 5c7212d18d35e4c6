#pragma once

#include "data/counted_rows.hpp"
#include "shardboost/runtime/thread_pool.hpp"
#include "shardboost/schema.hpp"
#include "shardboost/table.hpp"

namespace shardboost {

/// Describes a training table, of which each process gives its own rows.
/// A text column keeps the categories that counted rows
/// have; if there are too many, the most frequent. Throws InputError for a table that is unusable.
Schema infer_schema(const LabelledTable& data, const CountedRows& counted, ThreadPool& pool);

}  // namespace shardboost
