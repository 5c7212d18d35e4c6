#include "metric/evaluator.hpp"

#include <stdexcept>
#include <utility>

#include "metric/scorer.hpp"
#include "shardboost/custom.hpp"

namespace shardboost {
namespace {

std::unique_ptr<Scorer> make_scorer(ScoredParts& parts, const MetricSpec& spec) {
  if (spec.needs_queries()) return make_query_scorer(parts, spec);
  if (spec.is_area()) return make_area_scorer(parts, spec);
  return make_loss_scorer(parts, spec);
}

}  // namespace

std::vector<MetricInfo> metrics_of(const Parameters& parameters) {
  std::vector<MetricInfo> metrics;
  for (const MetricSpec& spec : MetricSpec::of(parameters)) {
    metrics.push_back({spec.name, spec.higher_is_better()});
  }
  for (const auto& metric : parameters.custom_metrics) {
    metrics.push_back({metric->name, metric->higher_is_better});
  }
  return metrics;
}

Evaluator::Evaluator(Shard world, const Parameters& parameters, int outputs, int pools, int parts,
                     std::vector<ScoredRows> rows)
    : parts_(
          std::make_unique<ScoredParts>(world, parameters, outputs, pools, parts, std::move(rows))),
      words_(world.stream) {
  for (const MetricSpec& spec : MetricSpec::of(parameters)) {
    scorers_.push_back(make_scorer(*parts_, spec));
  }
  for (const auto& metric : parameters.custom_metrics) {
    scorers_.push_back(make_custom_scorer(*parts_, *metric));
  }
  for (const auto& scorer : scorers_) round_words_ += scorer->word_count();
  words_.grow(max_pending_rounds * round_words_);
}

Evaluator::~Evaluator() = default;

void Evaluator::score_round() {
  if (pending_rounds_ == max_pending_rounds) throw std::logic_error("scores were not taken");
  parts_->refresh();
  std::uint64_t* words = words_.data() + pending_rounds_++ * round_words_;
  for (const auto& scorer : scorers_) {
    scorer->gather(words);
    words += scorer->word_count();
  }
}

std::vector<std::vector<std::vector<Score>>> Evaluator::take_scores() {
  std::vector<std::uint64_t> sums = words_.download(pending_rounds_ * round_words_);
  parts_->world.communicator.all_reduce_host(sums, ReduceOp::sum);
  words_.zero();
  std::vector<std::vector<std::vector<Score>>> rounds(std::exchange(pending_rounds_, 0));
  const std::uint64_t* words = sums.data();
  for (auto& pools : rounds) {
    pools.resize(parts_->pools);
    for (const auto& scorer : scorers_) {
      for (int pool = 0; pool < parts_->pools; ++pool) {
        pools[pool].push_back(scorer->score(pool, words));
      }
      words += scorer->word_count();
    }
  }
  return rounds;
}

}  // namespace shardboost
