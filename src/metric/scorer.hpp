#pragma once

#include <cstdint>
#include <memory>
#include <vector>

#include "data/metric_spec.hpp"
#include "metric/scored_parts.hpp"

namespace shardboost {

/// One metric. Each shard gathers integers in a round, and the scores follow from their sums.
class Scorer {
 public:
  Scorer() = default;
  virtual ~Scorer() = default;
  Scorer(const Scorer&) = delete;
  Scorer& operator=(const Scorer&) = delete;

  [[nodiscard]] virtual Index word_count() const = 0;
  /// Into zeroed words in device memory.
  virtual void gather(std::uint64_t* words) = 0;
  /// From the words of all shards, summed, in host memory.
  [[nodiscard]] virtual Score score(int pool, const std::uint64_t* words) const = 0;
};

/// For weighted means of a loss of each row.
std::unique_ptr<Scorer> make_loss_scorer(ScoredParts& parts, const MetricSpec& spec);
/// For `auc` and `aucpr`.
std::unique_ptr<Scorer> make_area_scorer(ScoredParts& parts, const MetricSpec& spec);
/// For `ndcg` and `map`.
std::unique_ptr<Scorer> make_query_scorer(ScoredParts& parts, const MetricSpec& spec);
std::unique_ptr<Scorer> make_custom_scorer(ScoredParts& parts, const CustomMetric& metric);

}  // namespace shardboost
