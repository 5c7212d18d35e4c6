#include "training/problem.hpp"

#include <fmt/format.h>

#include <numeric>

#include "data/choose_devices.hpp"
#include "data/doubtful_columns.hpp"
#include "data/gpu_binner.hpp"
#include "data/long_integers.hpp"
#include "data/objective_setup.hpp"
#include "data/schema_inference.hpp"
#include "runtime/phase_clock.hpp"
#include "training/agreement.hpp"
#include "training/defaults.hpp"
#include "training/own_resources.hpp"
#include "training/run_costs.hpp"

namespace shardboost {
namespace {

Binning binning_of_dataset(const Dataset& dataset, const Labels& labels, Parameters& parameters) {
  if (parameters.max_bin != dataset.max_bin() && parameters.is_given("max_bin")) {
    throw InputError(fmt::format("max_bin is {}, but the dataset was binned with {}; make another",
                                 parameters.max_bin.value(), dataset.max_bin()));
  }
  parameters.max_bin = dataset.max_bin();
  Binning binning = dataset.contents().binning;
  binning.schema.classes = labels.classes();
  binning.schema.numeric_classes = labels.numeric_classes();
  return binning;
}

/// What a run asks for besides its data and parameters.
struct Request {
  const Resources& resources;
  const Observer& observer;
  bool holds_rows_out;
  const Model* earlier = nullptr;
  bool has_folds = false;
};

Problem prepare(TrainingData data, const Parameters& given, Request request, PhaseClock& clock) {
  const Observer& observer = request.observer;
  const auto note = [&](const std::string& text) {
    if (observer.on_note && !text.empty()) observer.on_note(text);
  };
  given.validate();
  const Resources resources = own_resources(request.resources);
  const Peers peers(resources.cluster);
  if (data.table == nullptr && !peers.alone()) {
    throw InputError("several processes need the table itself, since a dataset is binned already");
  }
  Parameters parameters =
      request.earlier ? Continuation::parameters_for(*request.earlier, given) : given;
  clock.enter("checks");
  auto pool = std::make_unique<ThreadPool>(host_threads(resources));
  const LabelledTable& table = data.table ? *data.table : data.dataset->contents().labelled;
  std::vector<Labels> tables{
      Labels::for_training(table, parameters.objective, *pool, {peers, request.has_folds})};
  const Labels& labels = tables.front();
  if (!parameters.objective) note(labels.describe_objective());

  const Index features =
      data.table ? std::ssize(table.features.columns) : std::ssize(data.dataset->features());
  const Parameters adapted = adapt_defaults(parameters, labels, features, request.holds_rows_out);
  note(describe_adapted(parameters, adapted));
  parameters = resolve_objective(adapted, labels, observer.on_warning);

  clock.enter("cuts");
  std::optional<Continuation> continuation;
  const auto bin_table = [&] {
    Schema schema = infer_schema(table, labels, *pool);
    if (request.earlier)
      schema = continuation.emplace(*request.earlier, schema, parameters).schema();
    Binning binning =
        Binning::find(std::move(schema), table.features, labels, parameters.max_bin, *pool);
    binning.warn_of_full_dictionaries(observer);
    warn_of_long_integers(table.features, observer, *pool);
    warn_of_doubtful_columns(table.features, labels, observer);
    return binning;
  };
  Binning binning =
      data.table ? bin_table() : binning_of_dataset(*data.dataset, labels, parameters);
  HeldRows held;
  held.add_table(labels, binning, resources.queries_may_span, pool->size());
  FeatureConstraints constraints(parameters, binning.schema);
  return {.resources = resources,
          .pool = std::move(pool),
          .given = given,
          .parameters = std::move(parameters),
          .tables = std::move(tables),
          .binning = std::move(binning),
          .held = std::move(held),
          .constraints = std::move(constraints),
          .continuation = std::move(continuation)};
}

/// Every process makes all the folds, so it needs all rows of their column.
std::unique_ptr<FoldPlan> make_folds(const Problem& problem, const Folds& folds,
                                     const Observer& observer) {
  const Labels& labels = problem.labels();
  const auto plan = [&](const Folds& whole) {
    return std::make_unique<FoldPlan>(whole, labels, problem.parameters.seed, *problem.pool,
                                      observer.on_warning, observer.on_step);
  };
  if (problem.peers().alone()) return plan(folds);
  ColumnSharer sharer({problem.peers(), true}, labels.part().own().size(), CellError::Source::data);
  Folds whole = folds;
  if (folds.group) whole.group = sharer.share(*folds.group, "group");
  if (folds.time) whole.time = sharer.share(*folds.time, "time");
  if (folds.column) whole.column = sharer.share(*folds.column, "fold column");
  return plan(whole);
}

}  // namespace

Problem Problem::for_training(TrainingData data, const Parameters& parameters,
                              const TrainOptions& options) {
  if (options.init_model != nullptr && data.table == nullptr) {
    throw InputError(
        "going on from a model needs the table itself, since a dataset is binned already");
  }
  require_same_request(Peers(options.resources.cluster), parameters, options);
  const Observer& observer = options.observer;
  PhaseClock clock(nullptr, observer.on_phase, observer.on_step);
  Problem problem = prepare(
      data, parameters,
      {options.resources, observer, !options.validation.empty(), options.init_model}, clock);
  for (const LabelledTable& validation : options.validation) {
    clock.enter("checks");
    try {
      problem.tables.push_back(Labels::for_validation(validation, problem.labels(), *problem.pool));
      const Labels& labels = problem.tables.back();
      check_labels(labels, problem.parameters);
      labels.part().check(
          [&] { problem.binning.add_validation(validation.features, *problem.pool); });
      problem.held.add_table(labels, problem.binning, options.resources.queries_may_span,
                             problem.pool->size());
    } catch (CellError& error) {
      error.validation_set = static_cast<int>(&validation - options.validation.data());
      throw;
    }
  }
  clock.finish();
  return problem;
}

Problem Problem::for_folds(TrainingData data, const Parameters& parameters,
                           const CvOptions& options) {
  if (options.strict_bins && data.table == nullptr) {
    throw InputError("strict_bins needs the table itself, since a dataset is binned already");
  }
  require_same_request(Peers(options.resources.cluster), parameters, options);
  const Observer& observer = options.observer;
  PhaseClock clock(nullptr, observer.on_phase, observer.on_step);
  Problem problem =
      prepare(data, parameters, {options.resources, observer, true, nullptr, true}, clock);
  const Labels& labels = problem.labels();
  clock.enter("folds");
  problem.folds = make_folds(problem, options.folds, observer);
  if (observer.on_note) observer.on_note(problem.folds->describe());

  std::vector<Role> roles(options.strict_bins ? labels.rows() : 0);
  for (int fold = 0; options.strict_bins && fold < problem.folds->count(); ++fold) {
    clock.enter("cuts");
    problem.folds->read_roles(fold, {0, labels.rows()}, roles.data());
    const CountedRows counted(labels, roles.data());
    problem.fold_binnings.push_back(Binning::find(infer_schema(*data.table, counted, *problem.pool),
                                                  data.table->features, counted,
                                                  problem.parameters.max_bin, *problem.pool));
    problem.held.align(labels, problem.fold_binnings.back(), problem.pool->size());
  }
  clock.finish();
  return problem;
}

void Problem::fetch_all_rows() {
  if (holds_all_rows()) return;
  std::vector<Binning*> binnings{&binning};
  for (Binning& own : fold_binnings) binnings.push_back(&own);
  held.fetch_all(labels(), binnings, pool->size());
  fetched_all_rows = true;
}

int Problem::outputs() const { return outputs_of(parameters, labels()); }

std::vector<int> Problem::fold_numbers() const {
  std::vector<int> numbers(folds->count());
  std::iota(numbers.begin(), numbers.end(), 0);
  return numbers;
}

DeviceSet Problem::choose_devices(Index fits) const {
  const auto* binner = std::get_if<Binner>(&binning.tables.front());
  const GpuBinner* on_gpu = binner != nullptr ? binner->on_gpu() : nullptr;
  return shardboost::choose_devices(resources, estimate_run(*this, fits, host_threads(resources)),
                                    on_gpu ? std::optional(on_gpu->device()) : std::nullopt);
}

}  // namespace shardboost
