#pragma once

#include "objective/respond.hpp"
#include "shardboost/model.hpp"

namespace shardboost {

/// Turns the single-precision sums of a model's outputs into what its user sees.
class Response {
 public:
  Response(const Model& model, bool raw) : model_(model), raw_(raw) {}

  /// Values for each row.
  [[nodiscard]] int outputs() const;
  /// None for margins.
  [[nodiscard]] std::optional<Link> link() const;
  [[nodiscard]] MarginRows margins(const float* sums, Index stride, Index rows,
                                   const double* offsets) const {
    return {model_.outputs(), rows, sums, stride, model_.centre, model_.scale, offsets};
  }
  /// Row-major, from sums whose outputs are `stride` apart. `offsets` is null if there are none.
  void write(const float* sums, Index stride, Index rows, const double* offsets, double* out) const;
  /// For one row.
  void write(const float* sums, Index stride, double* out, double offset = 0) const {
    write(sums, stride, 1, &offset, out);
  }

 private:
  const Model& model_;
  bool raw_;
};

}  // namespace shardboost
