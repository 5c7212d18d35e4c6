#include "objective/respond.hpp"

#include <algorithm>
#include <cmath>

#include "objective/objectives.hpp"
#include "shardboost/runtime/vector_isa.hpp"

namespace shardboost {
namespace {

template <class Map>
void map_in_place(double* values, Index count, Map map) {
  with_best_isa([=] {
    for (Index i = 0; i < count; ++i) values[i] = map(values[i]);
  });
}

void take_softmax(double* values, Index rows, int classes) {
  double* const end = values + rows * classes;
  for (double* row = values; row != end; row += classes) {
    const double top = *std::max_element(row, row + classes);
    for (int k = 0; k < classes; ++k) row[k] -= top;
  }
  map_in_place(values, rows * classes, [](double margin) { return exact::exp(margin); });
  for (double* row = values; row != end; row += classes) {
    double sum = 0;
    for (int k = 0; k < classes; ++k) sum += row[k];
    for (int k = 0; k < classes; ++k) row[k] /= sum;
  }
}

}  // namespace

void write_margins(MarginRows margins, double* out) {
  with_best_isa([=] {
    if (margins.outputs == 1) {
      for (Index row = 0; row < margins.rows; ++row) out[row] = margins.at(row, 0);
      return;
    }
    for (Index row = 0; row < margins.rows; ++row) {
      for (int k = 0; k < margins.outputs; ++k) out[row * margins.outputs + k] = margins.at(row, k);
    }
  });
}

void respond(Link link, MarginRows margins, double* out) {
  const Index rows = margins.rows;
  const int outputs = margins.outputs;
  if (response_count(link, outputs) == outputs) {
    write_margins(margins, out);
  } else {
    for (Index row = 0; row < rows; ++row) out[row] = margins.at(row, 1) - margins.at(row, 0);
    link = Link::logit;
  }
  switch (link) {
    case Link::identity:
      // Several outputs are quantiles, which must not cross.
      for (Index row = 0; outputs > 1 && row < rows; ++row) {
        std::sort(out + row * outputs, out + (row + 1) * outputs);
      }
      return;
    case Link::logit:
      return map_in_place(out, rows, [](double margin) { return Logistic::probability(margin); });
    case Link::log:
      // In two halves, since `exp` reaches only the root of the largest double.
      return map_in_place(out, rows, [](double margin) {
        const double root = exact::exp(margin / 2);
        return root * root;
      });
    case Link::softmax:
      return take_softmax(out, rows, outputs);
  }
}

double log_link_unit(double centre) {
  return std::ldexp(1.0, static_cast<int>(std::lround(centre / exact::ln2)));
}

}  // namespace shardboost
