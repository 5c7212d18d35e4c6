#pragma once

#include <string>

namespace shardboost {

class Cluster;

/// Where work runs. It never changes a result.
struct Resources {
  /// `auto`, or what `DeviceSet::parse` reads.
  std::string devices = "auto";
  /// A cap on host threads; 0 is all available cores.
  int threads = 0;
  /// The processes that train together, or null for this one alone. Each makes the same call with
  /// its own rows of each table, and gets the result for all rows, in the order of the processes.
  /// Prediction takes no notice of it. Borrowed.
  const Cluster* cluster = nullptr;
  /// Lets a query go on in the next process's rows, as when a reader cuts a file anywhere.
  bool queries_may_span = false;
};

}  // namespace shardboost
