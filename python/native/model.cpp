#include "shardboost/model.hpp"

#include <nanobind/stl/filesystem.h>
#include <nanobind/stl/string.h>
#include <nanobind/stl/string_view.h>
#include <nanobind/stl/vector.h>

#include "bindings.hpp"
#include "gil.hpp"

namespace shardboost::python {

namespace nb = nanobind;

void bind_model(nb::module_& module) {
  using Path = std::filesystem::path;
  nb::class_<Feature>(module, "Feature")
      .def_ro("name", &Feature::name)
      .def_ro("categorical", &Feature::categorical)
      .def_ro("dates", &Feature::dates);
  nb::enum_<Importance>(module, "Importance")
      .value("weight", Importance::weight)
      .value("gain", Importance::gain)
      .value("cover", Importance::cover)
      .value("total_gain", Importance::total_gain)
      .value("total_cover", Importance::total_cover);
  nb::class_<Schema>(module, "Schema")
      .def_ro("features", &Schema::features)
      .def_ro("named", &Schema::named)
      .def_ro("absent_is_missing", &Schema::absent_is_missing)
      .def_ro("classes", &Schema::classes)
      .def_ro("numeric_classes", &Schema::numeric_classes);
  nb::class_<Model>(module, "Model")
      .def_ro("schema", &Model::schema)
      .def_ro("parameters", &Model::parameters)
      .def_prop_ro("rounds", &Model::rounds)
      .def("importance", &Model::importance)
      .def("save",
           [](const Model& model, const Path& path) { Gil().without([&] { model.save(path); }); })
      .def_static("load",
                  [](const Path& path) { return Gil().without([&] { return Model::load(path); }); })
      .def("__getstate__", &Model::to_json)
      .def("__setstate__",
           [](Model* model, std::string_view json) { new (model) Model(Model::from_json(json)); });
}

}  // namespace shardboost::python
