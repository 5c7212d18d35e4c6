#include <nanobind/stl/optional.h>
#include <nanobind/stl/string.h>
#include <nanobind/stl/vector.h>

#include "arrays.hpp"
#include "bindings.hpp"
#include "gil.hpp"
#include "observer.hpp"

namespace shardboost::python {
namespace {

namespace nb = nanobind;

nb::tuple run_train(const LabelledTable& data, std::optional<LabelledTable> validation,
                    const Parameters& parameters, const Resources& resources,
                    const nb::tuple& listeners) {
  const TrainOptions options{.validation = std::move(validation),
                             .resources = resources,
                             .observer = make_observer(listeners)};
  TrainResult result = Gil().without([&] { return train(data, parameters, options); });
  return nb::make_tuple(std::move(result.model), to_array(std::move(result.curve)));
}

nb::dict run_cv(const LabelledTable& data, int folds, bool refit, const Parameters& parameters,
                const Resources& resources, const nb::tuple& listeners) {
  const CvOptions options{
      .folds = folds, .refit = refit, .resources = resources, .observer = make_observer(listeners)};
  CvResult result = Gil().without([&] { return cross_validate(data, parameters, options); });
  nb::dict fields;
  fields["metric"] = result.metric;
  fields["score"] = result.score;
  fields["fold_scores"] = to_array(std::move(result.fold_scores));
  fields["best_round"] = result.best_round;
  fields["curve"] = to_array(std::move(result.curve));
  fields["fold_ids"] = to_array(std::move(result.fold_ids));
  fields["oof"] = to_array(std::move(result.oof));
  fields["fold_models"] = std::move(result.fold_models);
  fields["model"] = std::move(result.model);
  return fields;
}

}  // namespace

void bind_training(nb::module_& module) {
  module.def("train", run_train);
  module.def("cross_validate", run_cv);
}

}  // namespace shardboost::python
