#include <nanobind/stl/filesystem.h>
#include <nanobind/stl/pair.h>
#include <nanobind/stl/string.h>
#include <nanobind/stl/vector.h>

#include "bindings.hpp"
#include "gil.hpp"
#include "shardboost/atomic_file.hpp"
#include "shardboost/xgboost.hpp"

namespace shardboost::python {
namespace {

/// Returns the warnings and the notes.
auto export_xgboost(const Model& model, const std::filesystem::path& path) {
  return Gil().without([&] {
    XgboostExport exported = to_xgboost(model);
    AtomicFile file(path);
    file.write(exported.json);
    file.commit();
    return std::pair{std::move(exported.warnings), std::move(exported.notes)};
  });
}

}  // namespace

void bind_exchange(nanobind::module_& module) { module.def("export_xgboost", export_xgboost); }

}  // namespace shardboost::python
