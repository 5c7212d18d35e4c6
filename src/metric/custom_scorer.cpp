#include <algorithm>
#include <cmath>

#include "metric/scorer.hpp"
#include "objective/respond.hpp"
#include "shardboost/custom.hpp"
#include "shardboost/runtime/bits_as.hpp"

namespace shardboost {
namespace {

/// A user's metric need not be a sum over rows, so rank 0 is given the rows of all shards.
class CustomScorer final : public Scorer {
 public:
  CustomScorer(ScoredParts& parts, const CustomMetric& metric)
      : parts_(parts),
        metric_(metric),
        width_(response_count(parts.link, parts.outputs)),
        labels_(gather_rows(1, [&](Index slot) { return parts.download_targets(slot); })),
        weights_(gather_rows(1, [&](Index slot) { return parts.download_weights(slot); })),
        starts_query_(gather_rows(1, [&](Index slot) {
          std::vector<double> marks(parts.rows(slot).count);
          for (const Index row : parts.rows(slot).query_bounds) {
            if (row < std::ssize(marks)) marks[row] = 1;
          }
          return marks;
        })) {}

  /// For each pool, the bits of its pooled score and then of each part's.
  [[nodiscard]] Index word_count() const override { return parts_.pools + parts_.slots(); }

  void gather(std::uint64_t* words) override {
    const std::vector<double> predictions =
        gather_rows(width_, [&](Index slot) { return parts_.download_responses(slot); });
    if (parts_.world.communicator.rank() != 0) return;
    std::vector<double> scores;
    for (int pool = 0; pool < parts_.pools; ++pool) {
      const Index first = parts_.slot(pool, 0);
      const double pooled = scores.emplace_back(call(predictions, {first, first + parts_.parts}));
      for (Index slot = first; slot < first + parts_.parts; ++slot) {
        scores.push_back(parts_.parts == 1 ? pooled : call(predictions, {slot, slot + 1}));
      }
    }
    parts_.world.stream.upload(words, scores.data(), scores.size() * sizeof(double));
  }

  [[nodiscard]] Score score(int pool, const std::uint64_t* words) const override {
    words += Index{pool} * (1 + parts_.parts);
    Score score{.pooled = bits_as<double>(*words), .by_part = {}};
    for (int part = 1; part <= parts_.parts; ++part) {
      score.by_part.push_back(bits_as<double>(words[part]));
    }
    return score;
  }

 private:
  /// `read(slot)` gives `width` numbers for each of this shard's rows. Each shard writes its own
  /// places among zeros, so a sum gathers them.
  template <class Read>
  [[nodiscard]] std::vector<double> gather_rows(Index width, const Read& read) const {
    std::vector<double> values(parts_.global_bounds().back() * width);
    for (Index slot = 0; slot < parts_.slots(); ++slot) {
      std::ranges::copy(read(slot), values.begin() + parts_.global_first(slot) * width);
    }
    parts_.world.communicator.all_reduce_host(values, ReduceOp::sum);
    return values;
  }

  [[nodiscard]] double call(const std::vector<double>& predictions, Range slots) const {
    const Index first = parts_.global_bounds()[slots.begin];
    const Index count = parts_.global_bounds()[slots.end] - first;
    if (count == 0) return NAN;
    std::vector<Index> query_bounds;
    if (starts_query_[first] != 0) {
      for (Index row = 0; row < count; ++row) {
        if (starts_query_[first + row] != 0) query_bounds.push_back(row);
      }
      query_bounds.push_back(count);
    }
    return metric_.score({.outputs = width_,
                          .predictions = {predictions.data() + first * width_, count * width_},
                          .labels = {labels_.data() + first, count},
                          .weights = {weights_.data() + first, count},
                          .query_bounds = query_bounds});
  }

  ScoredParts& parts_;
  const CustomMetric& metric_;
  int width_;
  std::vector<double> labels_;
  std::vector<double> weights_;
  std::vector<double> starts_query_;
};

}  // namespace

std::unique_ptr<Scorer> make_custom_scorer(ScoredParts& parts, const CustomMetric& metric) {
  return std::make_unique<CustomScorer>(parts, metric);
}

}  // namespace shardboost
