// A user's Python functions as the objective and as metrics.

#include "shardboost/custom.hpp"

#include <nanobind/stl/pair.h>
#include <nanobind/stl/string.h>

#include <algorithm>

#include "arrays.hpp"
#include "bindings.hpp"

namespace shardboost::python {
namespace {

namespace nb = nanobind;

using Derivatives = nb::ndarray<const double, nb::c_contig, nb::device::cpu>;

/// Can be copied and destroyed on any thread.
std::shared_ptr<nb::object> share(nb::object function) {
  return {new nb::object(std::move(function)), [](const nb::object* held) {
            const nb::gil_scoped_acquire gil;
            delete held;
          }};
}

/// A copy, since the function may keep or change it.
template <class T>
nb::object copy_of(Span<const T> values) {
  return to_array(std::vector<T>(values.begin(), values.end()));
}

nb::object copy_of(Span<const double> values, int outputs) {
  return to_array(Predictions{outputs, {values.begin(), values.end()}});
}

void set_objective(Parameters& parameters, nb::object function) {
  const auto on_host = [held = share(std::move(function))](
                           const TrainingRows& rows, Span<double> first, Span<double> second) {
    const nb::gil_scoped_acquire gil;
    const auto found = nb::cast<std::pair<Derivatives, Derivatives>>(
        (*held)(copy_of(rows.labels), copy_of(rows.margins, rows.outputs), copy_of(rows.rows)));
    for (const auto& [from, to] :
         {std::pair(found.first, first), std::pair(found.second, second)}) {
      if (static_cast<Index>(from.size()) != to.size())
        throw InputError("derivatives must be shaped like the margins");
      std::copy_n(from.data(), to.size(), to.begin());
    }
  };
  parameters.custom_objective =
      std::make_shared<CustomObjective>(CustomObjective{.on_host = on_host});
}

void add_metric(Parameters& parameters, std::string name, bool higher_is_better,
                nb::object function) {
  const auto score = [held = share(std::move(function))](const HeldOutRows& rows) {
    const nb::gil_scoped_acquire gil;
    return nb::cast<double>((*held)(copy_of(rows.labels), copy_of(rows.predictions, rows.outputs),
                                    copy_of(rows.weights), copy_of(rows.query_bounds)));
  };
  parameters.custom_metrics.push_back(
      std::make_shared<CustomMetric>(CustomMetric{std::move(name), higher_is_better, score}));
}

}  // namespace

void bind_custom(nb::module_& module) {
  module.def("set_objective", set_objective);
  module.def("add_metric", add_metric);
}

}  // namespace shardboost::python
