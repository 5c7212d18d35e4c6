#include "model/response.hpp"

#include "objective/respond.hpp"

namespace shardboost {

int Response::outputs() const {
  return raw_ ? model_.outputs() : response_count(traits(model_.parameters).link, model_.outputs());
}

void Response::write(const float* sums, Index stride, Index rows, const double* offsets,
                     double* out) const {
  const MarginRows margins{model_.outputs(), rows,         sums,   stride,
                           model_.centre,    model_.scale, offsets};
  if (raw_) return write_margins(margins, out);
  respond(traits(model_.parameters).link, margins, out);
}

}  // namespace shardboost
