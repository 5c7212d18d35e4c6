#pragma once

#include <vector>

#include "objective/objectives.hpp"
#include "objective/query_ranker.hpp"

namespace shardboost {

/// The derivatives of log(1 + exp(-lead)) by the lead of the more relevant row of a pair over the
/// other. The hessian is doubled, since both rows move.
SB_HOST_DEVICE inline Gradient pair_gradient(float lead) {
  const float wrong = Logistic::probability(-lead);
  return {.first = -wrong, .second = 2 * exact::max(wrong * (1 - wrong), float{smallest_hessian})};
}

/// LambdaMART's gradients, with XGBoost's two normalisations. Each of a query's top rows is paired
/// with all its other rows.
class LambdaRank {
 public:
  /// `bounds` has the first row of each query and then the number of rows.
  LambdaRank(Stream& stream, const Parameters& parameters, const std::vector<Index>& bounds,
             const std::vector<double>& relevances);

  /// All in device memory, for each row. Queries of weight zero are skipped, and get zeros.
  void find(const float* margins, const float* weights, Gradient* out);

 private:
  Stream& stream_;
  bool ndcg_;
  Index top_;
  Index rows_;
  QueryRanker ranker_;
  // In order of rank.
  Buffer<float> scores_;
  Buffer<float> gains_;
  Buffer<Gradient> sums_;
  Buffer<float> forces_;
  /// For each query.
  Buffer<float> factors_;
};

}  // namespace shardboost
