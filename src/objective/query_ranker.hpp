#pragma once

#include <cstdint>
#include <vector>

#include "data/float_bits.hpp"
#include "objective/sorter.hpp"

namespace shardboost {

/// Where queries are and what their rows are worth, in device memory. Sorting moves rows only
/// within their query, so `bounds` and `query_of` hold for ranked rows too.
struct Queries {
  const Index* bounds;
  const std::uint32_t* query_of;
  const float* gains;
  /// 1 / log2(2 + rank), for each rank from 0.
  const float* discounts;
  /// One over the best DCG that each query allows; 0 if none of its rows has a gain.
  const float* inverse_ideals;

  /// Sorts by query, and then from the highest score down.
  [[nodiscard]] SB_HOST_DEVICE std::uint64_t key(Index row, float score) const {
    return std::uint64_t{query_of[row]} << 32 | ~sort_key<std::uint32_t>(score);
  }
};

/// A row's worth in NDCG.
float gain_of(double relevance, bool exponential);

/// Ranks the rows of each query by score. Tied rows keep their order.
class QueryRanker {
 public:
  /// Discounts that may be read past the longest query's.
  static constexpr Index padding = 16;

  /// `bounds` has the first row of each query and then the number of rows. Ideals count the `top`
  /// rows of a query.
  QueryRanker(Stream& stream, const std::vector<Index>& bounds, const std::vector<float>& gains,
              Index top);

  [[nodiscard]] Index query_count() const { return bounds_.size() - 1; }
  [[nodiscard]] Queries queries() const;

  /// Each row's `Queries::key` and its own number go here before `rank`.
  [[nodiscard]] std::uint64_t* keys() { return sorter_.keys().data(); }
  [[nodiscard]] std::uint32_t* rows() { return sorter_.values(); }
  /// Sorts both.
  void rank();

 private:
  Buffer<Index> bounds_;
  Buffer<std::uint32_t> query_of_;
  Buffer<float> gains_;
  Buffer<float> discounts_;
  Buffer<float> inverse_ideals_;
  Sorter sorter_;
};

}  // namespace shardboost
