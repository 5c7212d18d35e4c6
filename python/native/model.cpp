#include <nanobind/stl/filesystem.h>
#include <nanobind/stl/string.h>
#include <nanobind/stl/string_view.h>
#include <nanobind/stl/vector.h>

#include "arrays.hpp"
#include "bindings.hpp"
#include "gil.hpp"

namespace shardboost::python {
namespace {

namespace nb = nanobind;

nb::object run_predict(const Model& model, const Table& table, bool raw,
                       const Resources& resources) {
  return to_array(
      Gil().without([&] { return model.predict(table, {.raw = raw, .resources = resources}); }));
}

}  // namespace

void bind_model(nb::module_& module) {
  using Path = std::filesystem::path;
  nb::class_<Feature>(module, "Feature").def_ro("name", &Feature::name);
  nb::class_<Schema>(module, "Schema")
      .def_ro("features", &Schema::features)
      .def_ro("named", &Schema::named)
      .def_ro("classes", &Schema::classes)
      .def_ro("numeric_classes", &Schema::numeric_classes);
  nb::class_<Model>(module, "Model")
      .def_ro("schema", &Model::schema)
      .def_ro("parameters", &Model::parameters)
      .def_prop_ro("rounds", &Model::rounds)
      .def("predict", run_predict)
      .def("save",
           [](const Model& model, const Path& path) { Gil().without([&] { model.save(path); }); })
      .def_static("load",
                  [](const Path& path) { return Gil().without([&] { return Model::load(path); }); })
      .def("__getstate__", &Model::to_json)
      .def("__setstate__",
           [](Model* model, std::string_view json) { new (model) Model(Model::from_json(json)); });
}

}  // namespace shardboost::python
