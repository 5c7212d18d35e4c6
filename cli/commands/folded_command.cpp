#include "commands/folded_command.hpp"

#include <fmt/core.h>

#include "commands/training_flags.hpp"
#include "output/outputs.hpp"
#include "output/predictions_csv.hpp"

namespace shardboost::cli {

namespace fs = std::filesystem;

FoldedCommand::FoldedCommand(std::string_view name, std::string_view help)
    : Command(name, help), out_(fmt::format("shardboost-{}", name)) {}

void FoldedCommand::declare(Flags& flags) {
  add_data(flags, data_);
  declare_own(flags);
  flags.add_text("--out", "DIR",
                 "Gets the model, the predictions and the report; by default " + out_, out_);
  flags.add_switch("--json", "Print the result as one JSON object", json_);
  flags.add_switch("--no-refit", "Train no model on all rows", no_refit_);
  running_.declare(flags);
  add_roles(flags, roles_);
  declare_folds(flags);
  add_parameters(flags, parameters_);
}

void FoldedCommand::declare_folds(Flags& flags) {
  Folds& folds = options_.folds;
  flags.start_group("Folds");
  flags.add_count("--folds", fmt::format("How many; by default {}", Folds::default_count), 2,
                  folds.count);
  flags.add("--fold-method", "NAME",
            "auto (stratified for classes, else shuffled), shuffled, stratified or modulo",
            [&](const std::string& text) { folds.method = Folds::parse_method(text); });
  flags.add_count("--repeats", "Shuffle afresh this many times", 1, folds.repeats);
  flags.add_text("--group", "COL", "Rows with one value stay in one fold", roles_.group);
  flags.add_text("--time", "COL", "Each fold tests a period and trains on earlier rows",
                 roles_.time);
  flags.add_span("--gap", "Left out before each period: in the units of --time, or such as 7d",
                 folds.gap);
  flags.add_text("--fold-column", "COL", "Names the fold that tests each row; -1 for none",
                 roles_.fold);
  flags.add_switch("--strict-bins", "Find each fold's bins from its own training rows",
                   options_.strict_bins);
}

void FoldedCommand::run(const Peers& peers) {
  parameters_.validate();
  Console console = running_.start(peers);
  const fs::path model_path = folder() / "model.json";
  const fs::path oof_path = folder() / "oof.csv";
  const fs::path json_path = folder() / "report.json";
  const fs::path html_path = folder() / "report.html";
  Outputs::Plan plan{.files = {oof_path, json_path, html_path}, .folder = folder()};
  if (!no_refit_) plan.files.push_back(model_path);
  std::optional<Outputs> outputs;
  if (peers.rank() == 0) outputs.emplace(plan, data_);

  const LabelledFiles input =
      TableReader(running_.host_threads(), console, running_.share).for_training(data_, roles_);
  console.gather_warnings();
  CvOptions options = options_;
  options.folds.group = input.group;
  options.folds.time = input.time;
  options.folds.column = input.fold;
  options.refit = !no_refit_;
  options.resources = running_.resources;
  options.observer = console.observer();
  const Found found = with_places(input.places, {},
                                  [&] { return find(input.data, parameters_, options, console); });
  if (!outputs) return;
  const CvResult& result = found.result;

  const std::vector<std::string>& classes = result.fold_models[0].schema.classes;
  warn_of_formulas(classes, console);
  outputs->write([&](const fs::path& path, Sink sink) {
    if (path == model_path) sink(result.model->to_json());
    if (path == json_path) sink(found.report.json());
    if (path == html_path) sink(found.report.html());
    if (path == oof_path) {
      write_csv({.predictions = result.oof,
                 .classes = classes,
                 .fold_ids = result.fold_ids,
                 .quantiles = result.fold_models[0].parameters.quantile_alpha},
                running_.host_threads(), sink);
    }
  });
  console.note(fmt::format("wrote {}oof.csv, report.json and report.html to {}",
                           result.model ? "model.json, " : "", out_));
  if (!result.model && fs::exists(model_path)) {
    console.warning(model_path.string() + " is from an earlier run");
  }
  write_stdout(json_ ? found.report.summary_json() : found.report.summary_text());
}

}  // namespace shardboost::cli
