#include "objective/respond.hpp"

#include <cmath>

#include "objective/respond_rows.hpp"
#include "shardboost/runtime/vector_isa.hpp"

namespace shardboost {

void write_margins(MarginRows margins, double* out) {
  with_best_isa([=] { write_margin_rows(margins, out); });
}

void respond(Link link, MarginRows margins, double* out) {
  with_best_isa([=] { respond_rows(link, margins, out); });
}

double log_link_unit(double centre) {
  return std::ldexp(1.0, static_cast<int>(std::lround(centre / exact::ln2)));
}

}  // namespace shardboost
