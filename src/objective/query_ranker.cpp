#include "objective/query_ranker.hpp"

#include <algorithm>
#include <bit>
#include <functional>

#include "objective/exact_math.hpp"

namespace shardboost {

float gain_of(double relevance, bool exponential) {
  // Rows of weight zero may have any label.
  if (!exponential) return static_cast<float>(std::clamp(relevance, 0.0, 1e18));
  return static_cast<float>(exact::exp(std::clamp(relevance, 0.0, 31.0) * exact::ln2) - 1);
}

QueryRanker::QueryRanker(Stream& stream, const std::vector<Index>& bounds,
                         const std::vector<float>& gains, Index top)
    : bounds_(stream, bounds),
      query_of_(stream, bounds.back()),
      gains_(stream, gains),
      discounts_(stream),
      inverse_ideals_(stream, query_count()),
      sorter_(stream, bounds.back(), true) {
  Index longest = 0;
  for (Index query = 0; query < query_count(); ++query) {
    longest = std::max(longest, bounds[query + 1] - bounds[query]);
  }
  std::vector<float> discounts(longest + padding);
  double place = 2;
  for (float& discount : discounts) discount = static_cast<float>(exact::ln2 / exact::log(place++));

  std::vector<std::uint32_t> query_of(bounds.back());
  std::vector<float> inverse_ideals(query_count());
  std::vector<float> sorted = gains;
  stream.pool().run_ranges(query_count(), 64, [&](Range queries, int /*worker*/) {
    for (Index query = queries.begin; query < queries.end; ++query) {
      const Range rows{bounds[query], bounds[query + 1]};
      std::fill_n(query_of.begin() + rows.begin, rows.size(), static_cast<std::uint32_t>(query));
      std::sort(sorted.begin() + rows.begin, sorted.begin() + rows.end, std::greater{});
      double ideal = 0;
      for (Index rank = 0; rank < std::min(top, rows.size()); ++rank) {
        ideal += double{sorted[rows.begin + rank]} * discounts[rank];
      }
      inverse_ideals[query] = ideal > 1e-30 ? static_cast<float>(1 / ideal) : 0;
    }
  });
  discounts_ = Buffer<float>(stream, discounts);
  query_of_.upload(query_of);
  inverse_ideals_.upload(inverse_ideals);
}

Queries QueryRanker::queries() const {
  return {.bounds = bounds_.data(),
          .query_of = query_of_.data(),
          .gains = gains_.data(),
          .discounts = discounts_.data(),
          .inverse_ideals = inverse_ideals_.data()};
}

void QueryRanker::rank() {
  const auto query_bits = std::bit_width(static_cast<std::uint64_t>(query_count()));
  sorter_.sort({0, 32 + static_cast<Index>(query_bits)});
}

}  // namespace shardboost
