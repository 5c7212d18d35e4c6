#pragma once

#include <memory>
#include <string>
#include <vector>

#include "metric/scored_rows.hpp"
#include "shardboost/parameters.hpp"
#include "shardboost/runtime/buffer.hpp"
#include "shardboost/runtime/communicator.hpp"

namespace shardboost {

class Scorer;
class ScoredParts;

struct MetricInfo {
  std::string name;
  bool higher_is_better = false;
};

/// The metrics of a run whose objective is set. There is at least one, and the last stops the run.
std::vector<MetricInfo> metrics_of(const Parameters& parameters);

/// Scores held-out rows, with the same bits however rows and parts are spread over shards. All
/// shards of `world` make the same calls; a shard may have no ScoredRows at all.
class Evaluator {
 public:
  static constexpr int max_pending_rounds = 16;

  /// `parts` is the most that a pool has. Waits for the device.
  Evaluator(Shard world, const Parameters& parameters, int outputs, int pools, int parts,
            std::vector<ScoredRows> rows);
  ~Evaluator();
  Evaluator(const Evaluator&) = delete;
  Evaluator& operator=(const Evaluator&) = delete;

  /// Queues the work. Does not wait for the device, unless a metric needs that.
  void score_round();
  /// [pending round][pool][metric], the same on every shard.
  std::vector<std::vector<std::vector<Score>>> take_scores();

 private:
  std::unique_ptr<ScoredParts> parts_;
  std::vector<std::unique_ptr<Scorer>> scorers_;
  Index round_words_ = 0;
  /// What the scorers have gathered in the pending rounds.
  Buffer<std::uint64_t> words_;
  int pending_rounds_ = 0;
};

}  // namespace shardboost
