#include <nanobind/stl/optional.h>
#include <nanobind/stl/string.h>
#include <nanobind/stl/vector.h>

#include "bindings.hpp"
#include "shardboost/resources.hpp"
#include "tables.hpp"

namespace shardboost::python {

namespace nb = nanobind;

void bind_inputs(nb::module_& module) {
  nb::class_<ArrayColumn>(module, "Column")
      .def(nb::init<std::string, nb::object, std::vector<std::string>>());
  nb::class_<Table>(module, "Table")
      .def_ro("rows", &Table::rows)
      .def_static("from_matrix", view_matrix)
      .def_static("from_columns", view_columns);
  nb::class_<LabelledTable>(module, "LabelledTable")
      .def_prop_ro("rows", [](const LabelledTable& data) { return data.features.rows; })
      .def_static("from_parts", view_labelled);
  nb::class_<Resources>(module, "Resources").def(nb::init<std::string, int>());
}

}  // namespace shardboost::python
