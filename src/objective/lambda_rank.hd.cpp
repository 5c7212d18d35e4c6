#include "objective/lambda_rank.hpp"

#include "data/objective_traits.hpp"
#include "shardboost/runtime/launch.hpp"

namespace shardboost {
namespace {

/// Sums are kept in this many lanes on every device, so that a CPU can use vectors and all devices
/// still round alike.
constexpr int lanes = QueryRanker::padding;

SB_HOST_DEVICE inline float sum_lanes(float* values) {
  for (int half = lanes / 2; half > 0; half /= 2) {
    for (int lane = 0; lane < half; ++lane) values[lane] += values[lane + half];
  }
  return values[0];
}

struct WriteKeys {
  Queries queries;
  const float* margins;
  std::uint64_t* keys;
  std::uint32_t* rows;

  SB_HOST_DEVICE auto operator()(Index /*batch*/) const {
    return [*this](Index row) {
      keys[row] = queries.key(row, margins[row]);
      rows[row] = static_cast<std::uint32_t>(row);
    };
  }
};

struct Arrange {
  const std::uint32_t* ranked;
  const float* margins;
  const float* gains;
  float* ranked_scores;
  float* ranked_gains;

  SB_HOST_DEVICE auto operator()(Index /*batch*/) const {
    return [*this](Index place) {
      ranked_scores[place] = margins[ranked[place]];
      ranked_gains[place] = gains[ranked[place]];
    };
  }
};

/// Each row sums its own pairs. That finds every pair twice, but no two rows write to one place.
struct SumPairs {
  Queries queries;
  const float* scores;
  const float* gains;
  const float* weights;
  Index top;
  bool ndcg;
  Gradient* sums;
  /// The sum of the sizes of a row's first derivatives.
  float* forces;

  SB_HOST_DEVICE auto operator()(Index /*batch*/) const {
    return [*this](Index place) { sum_pairs(place); };
  }

  SB_HOST_DEVICE void sum_pairs(Index place) const {
    const std::uint32_t query = queries.query_of[place];
    const Range rows{queries.bounds[query], queries.bounds[query + 1]};
    const Index rank = place - rows.begin;
    const auto partners = static_cast<int>(weights[place] == 0 ? 0
                                           : rank < top        ? rows.size()
                                                               : top);
    const float* const other_scores = scores + rows.begin;
    const float* const other_gains = gains + rows.begin;
    const float score = scores[place];
    const float gain = gains[place];
    const float discount = queries.discounts[rank];
    const float inverse_ideal = queries.inverse_ideals[query];
    // Pairs count for less the further apart they are, once there are any distances.
    const float least_distance = scores[rows.begin] != scores[rows.end - 1] ? 0.01F : 1;
    const float plain_worth = ndcg ? 0 : 1;
    const float swap_worth = ndcg ? inverse_ideal : 0;

    float first[lanes] = {};
    float second[lanes] = {};
    float force[lanes] = {};
    for (Index start = 0; start < partners; start += lanes) {
      const int left = partners - static_cast<int>(start);
      for (int lane = 0; lane < lanes; ++lane) {
        const float excess = gain - other_gains[start + lane];
        const float side = excess > 0 ? 1.F : -1.F;
        const float lead = (score - other_scores[start + lane]) * side;
        const float swap = exact::abs(excess * (discount - queries.discounts[start + lane]));
        const float present = (lane < left ? 1.F : 0.F) * (excess != 0 ? 1.F : 0.F);
        const float worth =
            present * (plain_worth + swap * swap_worth) / (exact::abs(lead) + least_distance);
        const Gradient pair = pair_gradient(lead);
        first[lane] += pair.first * worth * side;
        second[lane] += pair.second * worth;
        force[lane] -= pair.first * worth;
      }
    }
    sums[place] = {sum_lanes(first), sum_lanes(second)};
    forces[place] = sum_lanes(force);
  }
};

/// A query's whole force grows only with its logarithm, so that long ones do not drown the rest.
struct FindFactors {
  const Index* bounds;
  const float* forces;
  float* factors;

  SB_HOST_DEVICE auto operator()(Index /*batch*/) const {
    return [*this](Index query) {
      double force = 0;
      for (Index place = bounds[query]; place < bounds[query + 1]; ++place) force += forces[place];
      const double logarithm = force > 1e-9 ? exact::log(1 + force) / force : 1;
      factors[query] = static_cast<float>(logarithm / exact::ln2);
    };
  }
};

struct Scatter {
  const std::uint32_t* query_of;
  const std::uint32_t* ranked;
  const Gradient* sums;
  const float* factors;
  Gradient* out;

  SB_HOST_DEVICE auto operator()(Index /*batch*/) const {
    return [*this](Index place) {
      const float factor = factors[query_of[place]];
      out[ranked[place]] = {sums[place].first * factor, sums[place].second * factor};
    };
  }
};

std::vector<float> gains_of(const std::vector<double>& relevances, const Parameters& parameters,
                            ThreadPool& pool) {
  const bool ndcg = parameters.objective == Objective::rank_ndcg;
  const bool exponential = parameters.ndcg_exp_gain.value_or(true);
  std::vector<float> gains(relevances.size());
  pool.run_ranges(std::ssize(gains), 16'384, [&](Range rows, int /*worker*/) {
    for (Index row = rows.begin; row < rows.end; ++row) {
      gains[row] = ndcg ? gain_of(relevances[row], exponential) : narrow(relevances[row]);
    }
  });
  return gains;
}

}  // namespace

LambdaRank::LambdaRank(Stream& stream, const Parameters& parameters,
                       const std::vector<Index>& bounds, const std::vector<double>& relevances)
    : stream_(stream),
      ndcg_(parameters.objective == Objective::rank_ndcg),
      top_(parameters.lambdarank_num_pair_per_sample.value_or(default_ranked_rows)),
      rows_(bounds.back()),
      ranker_(stream, bounds, gains_of(relevances, parameters, stream.pool()), top_),
      scores_(stream, rows_ + lanes),
      gains_(stream, rows_ + lanes),
      sums_(stream, rows_),
      forces_(stream, rows_),
      factors_(stream, ranker_.query_count()) {
  scores_.zero();
  gains_.zero();
}

void LambdaRank::find(const float* margins, const float* weights, Gradient* out) {
  const Queries queries = ranker_.queries();
  const Grid rows{.count = rows_};
  for_each(stream_, rows, WriteKeys{queries, margins, ranker_.keys(), ranker_.rows()});
  ranker_.rank();
  const std::uint32_t* const ranked = ranker_.rows();
  for_each(stream_, rows, Arrange{ranked, margins, queries.gains, scores_.data(), gains_.data()});
  for_each(stream_, {.count = rows_, .grain = 512},
           SumPairs{queries, scores_.data(), gains_.data(), weights, top_, ndcg_, sums_.data(),
                    forces_.data()});
  for_each(stream_, {.count = ranker_.query_count(), .grain = 256},
           FindFactors{queries.bounds, forces_.data(), factors_.data()});
  for_each(stream_, rows, Scatter{queries.query_of, ranked, sums_.data(), factors_.data(), out});
}

}  // namespace shardboost
