#include "folds.hpp"

#include <nanobind/ndarray.h>
#include <nanobind/stl/optional.h>
#include <nanobind/stl/pair.h>
#include <nanobind/stl/string_view.h>
#include <nanobind/stl/vector.h>

#include "bindings.hpp"
#include "tables.hpp"

namespace shardboost::python {
namespace {

namespace nb = nanobind;

using RowNumbers = nb::ndarray<const Index, nb::ndim<1>, nb::c_contig, nb::device::cpu>;

HeldFolds make_folds(Index rows, std::optional<int> count, std::string_view method, int repeats,
                     const MaybeColumn& group, const MaybeColumn& time, double gap,
                     const MaybeColumn& column,
                     const std::vector<std::pair<RowNumbers, RowNumbers>>& splits) {
  HeldFolds held;
  const auto view = [&](const MaybeColumn& role) {
    if (role) held.storage.push_back(role->storage);
    return for_rows(role, rows);
  };
  held.folds = {.count = count,
                .method = Folds::parse_method(method),
                .repeats = repeats,
                .group = view(group),
                .time = view(time),
                .gap = gap,
                .column = view(column)};
  for (const auto& [train, test] : splits) {
    held.folds.splits.push_back({std::vector(train.data(), train.data() + train.size()),
                                 std::vector(test.data(), test.data() + test.size())});
  }
  return held;
}

}  // namespace

void bind_folds(nb::module_& module) {
  nb::class_<HeldFolds>(module, "Folds").def_static("from_parts", make_folds);
}

}  // namespace shardboost::python
