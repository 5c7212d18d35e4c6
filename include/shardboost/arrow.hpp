#pragma once

#include <functional>
#include <string_view>

#include "shardboost/table.hpp"

/// Of Arrow's C stream interface. The library that makes the stream defines it.
struct ArrowArrayStream;

namespace shardboost {

struct ArrowOptions {
  /// Picks columns by name; the others may have any type. By default, all.
  std::function<bool(std::string_view name)> wanted = nullptr;
  /// A cap on host threads; 0 is all available cores.
  int threads = 0;
};

/// Reads a stream to its end and releases it, even on failure. A stream of record batches gives
/// their columns, and any other stream one column. The table keeps alive what it views.
///
/// Integers, floats and doubles with no nulls stay where they are, unless their chunks lie apart.
/// Text and dictionaries become categories. Dates become seconds since 1970 in UTC, times of day
/// and durations seconds, and decimals the nearest double. Nulls are missing. Throws InputError for
/// other types, such as lists, and if the stream fails.
Table import_arrow(ArrowArrayStream& stream, const ArrowOptions& options = {});

}  // namespace shardboost
