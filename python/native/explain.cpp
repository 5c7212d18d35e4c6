#include "shardboost/explain.hpp"

#include "bindings.hpp"
#include "gil.hpp"
#include "observer.hpp"
#include "requests.hpp"

namespace shardboost::python {
namespace {

namespace nb = nanobind;

void prepare(Explainer* explainer, const Model& model, const Rounds& rounds) {
  Gil().without([&] { new (explainer) Explainer(model, to_range(rounds)); });
}

void explain(const Explainer& explainer, const TableOutput<double>& out, const Table& table,
             bool interactions, const MaybeColumn& offset, const Resources& resources) {
  const ExplainOptions options{.interactions = interactions,
                               .offset = for_rows(offset, table.rows),
                               .resources = resources,
                               .on_step = make_signal_check()};
  Gil().without([&] { explainer.explain_into(to_span(out), table, options); });
}

}  // namespace

void bind_explain(nb::module_& module) {
  const auto given = nb::arg();
  const auto optional = nb::arg().none();
  nb::class_<Explainer>(module, "Explainer")
      .def("__init__", prepare, given, optional)
      .def_prop_ro("values_per_row",
                   [](const Explainer& explainer) { return explainer.values_per_row(); })
      .def("explain", explain, nb::arg().noconvert(), given, given, optional, given);
}

}  // namespace shardboost::python
