#include "shardboost/parameters.hpp"

#include <nanobind/stl/optional.h>
#include <nanobind/stl/string.h>
#include <nanobind/stl/string_view.h>
#include <nanobind/stl/vector.h>

#include "bindings.hpp"

namespace shardboost::python {

namespace nb = nanobind;

void bind_parameters(nb::module_& module) {
  nb::class_<Parameters>(module, "Parameters")
      .def(nb::init<>())
      .def("set", &Parameters::set)
      .def("get", &Parameters::get)
      .def("is_given", &Parameters::is_given);
  nb::enum_<ParameterInfo::Type>(module, "ParameterType")
      .value("integer", ParameterInfo::Type::integer)
      .value("real", ParameterInfo::Type::real)
      .value("choice", ParameterInfo::Type::choice)
      .value("json", ParameterInfo::Type::json);
  nb::class_<ParameterInfo>(module, "ParameterInfo")
      .def_ro("name", &ParameterInfo::name)
      .def_ro("aliases", &ParameterInfo::aliases)
      .def_ro("type", &ParameterInfo::type)
      .def_ro("range", &ParameterInfo::range)
      .def_ro("help", &ParameterInfo::help);
  module.def("parameter_table", parameter_table);
}

}  // namespace shardboost::python
