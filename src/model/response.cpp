#include "model/response.hpp"

namespace shardboost {

int Response::outputs() const {
  return raw_ ? model_.outputs() : response_count(traits(model_.parameters).link, model_.outputs());
}

std::optional<Link> Response::link() const {
  return raw_ ? std::nullopt : std::optional(traits(model_.parameters).link);
}

void Response::write(const float* sums, Index stride, Index rows, const double* offsets,
                     double* out) const {
  const MarginRows own = margins(sums, stride, rows, offsets);
  raw_ ? write_margins(own, out) : respond(traits(model_.parameters).link, own, out);
}

}  // namespace shardboost
