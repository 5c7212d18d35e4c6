#include <algorithm>

#include "metric/scorer.hpp"
#include "objective/objectives.hpp"
#include "objective/query_ranker.hpp"
#include "shardboost/runtime/launch.hpp"

namespace shardboost {
namespace {

struct WriteRankKeys {
  Queries queries;
  std::uint64_t* keys;
  std::uint32_t* rows;

  SB_HOST_DEVICE auto operator()(const PartView& part, Index /*slot*/) const {
    return [*this, part](Index row) {
      const Index place = part.first + row;
      keys[place] = queries.key(place, part.margins[row] + narrow(part.offset(row)));
      rows[place] = static_cast<std::uint32_t>(place);
    };
  }
};

struct ScoreQueries {
  Queries queries;
  const std::uint32_t* ranked;
  const float* weights;
  Index top;
  bool ndcg;
  float barren_score;
  float* out;

  SB_HOST_DEVICE auto operator()(Index /*batch*/) const {
    return [*this](Index query) {
      const Range rows{queries.bounds[query], queries.bounds[query + 1]};
      const double inverse_ideal = queries.inverse_ideals[query];
      double score = barren_score;
      if (inverse_ideal > 0) score = ndcg ? dcg(rows) * inverse_ideal : average_precision(rows);
      out[query] = static_cast<float>(weights[query] * exact::min(score, 1.0));
    };
  }

  [[nodiscard]] SB_HOST_DEVICE double dcg(Range rows) const {
    double sum = 0;
    for (Index rank = 0; rank < exact::min(top, rows.size()); ++rank) {
      sum += double{queries.gains[ranked[rows.begin + rank]]} * queries.discounts[rank];
    }
    return sum;
  }

  [[nodiscard]] SB_HOST_DEVICE double average_precision(Range rows) const {
    double sum = 0;
    Index hits = 0;
    for (Index rank = 0; rank < rows.size(); ++rank) {
      if (queries.gains[ranked[rows.begin + rank]] == 0) continue;
      ++hits;
      if (rank < top) sum += static_cast<double>(hits) / static_cast<double>(rank + 1);
    }
    return sum / static_cast<double>(exact::min(hits, top));
  }
};

/// The shard's queries, slot after slot.
struct QueryList {
  QueryList(const ScoredParts& parts, bool exponential_gain) {
    // A target that was rebuilt from a label and an offset may have missed zero by this much.
    const double least_relevance = standardises(parts.parameters) ? 1e-4 : 0;
    for (Index slot = 0; slot < parts.slots(); ++slot) {
      for (const double relevance : parts.download_targets(slot)) {
        gains.push_back(relevance > least_relevance ? gain_of(relevance, exponential_gain) : 0);
      }
      const std::vector<float> row_weights = parts.download_weights(slot);
      const std::vector<Index>& own = parts.rows(slot).query_bounds;
      for (std::size_t query = 1; query < own.size(); ++query) {
        bounds.push_back(parts.local_bounds()[slot] + own[query]);
        weights.push_back(row_weights[own[query - 1]]);
      }
      slot_bounds.push_back(std::ssize(weights));
    }
  }

  std::vector<Index> bounds{0};
  std::vector<float> gains;
  std::vector<float> weights;
  std::vector<Index> slot_bounds{0};
};

class QueryScorer final : public Scorer {
 public:
  QueryScorer(ScoredParts& parts, const MetricSpec& spec, const QueryList& list)
      : parts_(parts),
        spec_(spec),
        top_(static_cast<Index>(spec.argument.value_or(1e18))),
        ranker_(parts.world.stream, list.bounds, list.gains, top_),
        weights_(parts.world.stream, list.weights),
        scores_(parts.world.stream, ranker_.query_count()),
        sums_(parts.world.stream, list.slot_bounds),
        slot_weights_(parts.sum_over_shards([&](Index slot) {
          return std::vector<double>(list.weights.begin() + list.slot_bounds[slot],
                                     list.weights.begin() + list.slot_bounds[slot + 1]);
        })) {}

  [[nodiscard]] Index word_count() const override { return sums_.word_count(); }

  void gather(std::uint64_t* words) override {
    Stream& stream = parts_.world.stream;
    const Queries queries = ranker_.queries();
    for_each(stream, {parts_.slots(), parts_.longest()},
             OverParts<WriteRankKeys>{parts_.views(), {queries, ranker_.keys(), ranker_.rows()}});
    ranker_.rank();
    for_each(
        stream, {1, ranker_.query_count(), 256},
        ScoreQueries{queries, ranker_.rows(), weights_.data(), top_, spec_.metric == Metric::ndcg,
                     spec_.barren_scores_zero ? 0.F : 1.F, scores_.data()});
    sums_.add(scores_.data(), words);
  }

  [[nodiscard]] Score score(int pool, const std::uint64_t* words) const override {
    Score score;
    double weight = 0;
    for (int part = 0; part < parts_.parts; ++part) {
      const Index slot = parts_.slot(pool, part);
      const double sum = RunSums::value(words, slot);
      score.by_part.push_back(sum / slot_weights_[slot]);
      score.pooled += sum;
      weight += slot_weights_[slot];
    }
    score.pooled /= weight;
    return score;
  }

 private:
  ScoredParts& parts_;
  MetricSpec spec_;
  Index top_;
  QueryRanker ranker_;
  // One for each query.
  Buffer<float> weights_;
  Buffer<float> scores_;
  RunSums sums_;
  std::vector<double> slot_weights_;
};

}  // namespace

std::unique_ptr<Scorer> make_query_scorer(ScoredParts& parts, const MetricSpec& spec) {
  const bool exponential =
      spec.metric == Metric::ndcg && parts.parameters.ndcg_exp_gain.value_or(true);
  return std::make_unique<QueryScorer>(parts, spec, QueryList(parts, exponential));
}

}  // namespace shardboost
