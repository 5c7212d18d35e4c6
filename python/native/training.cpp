#include <nanobind/stl/filesystem.h>
#include <nanobind/stl/optional.h>
#include <nanobind/stl/pair.h>
#include <nanobind/stl/string.h>
#include <nanobind/stl/vector.h>

#include "arrays.hpp"
#include "bindings.hpp"
#include "folds.hpp"
#include "gil.hpp"
#include "observer.hpp"
#include "shardboost/atomic_file.hpp"
#include "shardboost/report.hpp"

namespace shardboost::python {
namespace {

namespace nb = nanobind;

TrainingData training_data(nb::handle data) {
  if (nb::isinstance<Dataset>(data)) return nb::cast<const Dataset&>(data);
  return nb::cast<const LabelledTable&>(data);
}

Dataset make_dataset(const LabelledTable& data, int max_bin, const Resources& resources,
                     const nb::tuple& listeners) {
  const DatasetOptions options{max_bin, resources, make_observer(listeners)};
  return Gil().without([&] { return Dataset(data, options); });
}

nb::tuple run_train(nb::handle data, std::vector<LabelledTable> validation, const Model* init_model,
                    const Parameters& parameters, const Resources& resources,
                    const nb::tuple& listeners,
                    const std::optional<CheckpointOptions>& checkpoint) {
  const TrainingData rows = training_data(data);
  const TrainOptions options{.validation = std::move(validation),
                             .init_model = init_model,
                             .resources = resources,
                             .observer = make_observer(listeners),
                             .checkpoint = checkpoint};
  TrainResult result = Gil().without([&] { return train(rows, parameters, options); });
  nb::list curves;
  for (Curve& curve : result.curves) {
    curves.append(
        nb::make_tuple(curve.validation_set, curve.metric, to_array(std::move(curve.scores))));
  }
  return nb::make_tuple(std::move(result.model), curves);
}

nb::dict metric_fields(MetricScores scores) {
  nb::dict fields;
  fields["metric"] = scores.metric;
  fields["higher_is_better"] = scores.higher_is_better;
  fields["score"] = scores.score;
  fields["fold_scores"] = to_array(std::move(scores.fold_scores));
  std::vector<double> all;
  for (const auto& curve : scores.fold_curves) all.insert(all.end(), curve.begin(), curve.end());
  const std::size_t folds = scores.fold_curves.size();
  const std::size_t rounds = all.size() / folds;
  fields["fold_curves"] = to_array(std::move(all), {folds, rounds});
  fields["curve"] = to_array(std::move(scores.curve));
  return fields;
}

nb::dict cv_fields(CvResult& result, const Report& report) {
  nb::list metrics;
  for (const MetricScores& scores : result.other_metrics) metrics.append(metric_fields(scores));
  metrics.append(metric_fields(result));
  nb::dict fields;
  fields["metrics"] = metrics;
  fields["best_round"] = result.best_round;
  fields["folds"] = result.folds;
  fields["repeats"] = result.repeats;
  fields["fold_ids"] = to_array(std::move(result.fold_ids));
  fields["oof"] = to_array(std::move(result.oof));
  fields["fold_models"] = std::move(result.fold_models);
  fields["model"] = std::move(result.model);
  fields["report"] = Report(report);
  return fields;
}

/// `folding` has the folds, and whether to refit and to bin strictly.
CvOptions cv_options(const nb::tuple& folding, const Resources& resources,
                     const nb::tuple& listeners) {
  return {.folds = nb::cast<const HeldFolds&>(folding[0]).folds,
          .refit = nb::cast<bool>(folding[1]),
          .strict_bins = nb::cast<bool>(folding[2]),
          .resources = resources,
          .observer = make_observer(listeners)};
}

nb::dict run_cv(nb::handle data, const nb::tuple& folding, const Parameters& parameters,
                const Resources& resources, const nb::tuple& listeners) {
  const TrainingData rows = training_data(data);
  const CvOptions options = cv_options(folding, resources, listeners);
  CvResult result = Gil().without([&] { return cross_validate(rows, parameters, options); });
  return cv_fields(result, Gil().without([&] { return Report(result, rows, resources); }));
}

nb::tuple run_tune(nb::handle data, const nb::tuple& folding, std::optional<int> trials,
                   std::optional<double> seconds,
                   const std::vector<std::pair<std::string, std::string>>& space,
                   std::optional<std::filesystem::path> journal, const Parameters& parameters,
                   const Resources& resources, const nb::tuple& listeners) {
  const TrainingData rows = training_data(data);
  TuneOptions options{.cv = cv_options(folding, resources, listeners),
                      .trials = trials,
                      .seconds = seconds,
                      .journal = std::move(journal)};
  for (const auto& [name, values] : space) options.space.push_back(Dimension::parse(name, values));
  TuneResult result = Gil().without([&] { return tune(rows, parameters, options); });
  const Report report = Gil().without([&] { return Report(result, rows, resources); });

  nb::dict searched;
  for (const Dimension& dimension : result.space)
    searched[dimension.parameter.c_str()] = dimension.text();
  nb::list found;
  for (Trial& trial : result.trials) {
    found.append(nb::make_tuple(trial.number, std::move(trial.parameters), trial.score,
                                trial.rounds, trial.dropped, to_array(std::move(trial.curve))));
  }
  return nb::make_tuple(cv_fields(result, report), std::move(result.parameters), found,
                        result.best_trial, searched);
}

}  // namespace

void bind_training(nb::module_& module) {
  nb::class_<Dataset>(module, "Dataset")
      .def_static("from_table", make_dataset)
      .def_prop_ro("rows", &Dataset::rows)
      .def_prop_ro("features", &Dataset::features)
      .def_prop_ro("max_bin", &Dataset::max_bin);
  nb::class_<CheckpointOptions>(module, "CheckpointOptions")
      .def(nb::init<std::filesystem::path, double>());
  nb::class_<Report>(module, "Report")
      .def("html", &Report::html)
      .def("json", &Report::json)
      .def("summary_text", &Report::summary_text)
      .def("summary_html", &Report::summary_html);
  module.def("write_file", [](const std::filesystem::path& path, const std::string& text) {
    Gil().without([&] {
      AtomicFile file(path);
      file.write(text);
      file.commit();
    });
  });
  module.def("train", run_train, nb::arg(), nb::arg(), nb::arg().none(), nb::arg(), nb::arg(),
             nb::arg(), nb::arg().none());
  module.def("cross_validate", run_cv);
  module.def("tune", run_tune);
}

}  // namespace shardboost::python
