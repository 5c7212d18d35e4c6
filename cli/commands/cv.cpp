#include <fmt/core.h>

#include "commands/commands.hpp"
#include "commands/common_flags.hpp"
#include "commands/training_flags.hpp"
#include "output/outputs.hpp"
#include "output/predictions_csv.hpp"
#include "output/report.hpp"

namespace shardboost::cli {
namespace {

namespace fs = std::filesystem;

class Cv : public Command {
 public:
  Cv() : Command("cv", "Cross-validate, print the score, and refit on all rows") {}

  void declare(Flags& flags) override {
    add_data(flags, data_);
    flags.add_count("--folds", fmt::format("How many; by default {}", folds_), 2, folds_);
    flags.add_text("--out", "DIR", "Gets model.json, oof.csv and report.json; by default " + out_,
                   out_);
    flags.add_switch("--json", "Print the result as one JSON object", json_);
    flags.add_switch("--no-refit", "Train no model on all rows", no_refit_);
    running_.declare(flags);
    add_roles(flags, roles_);
    add_parameters(flags, parameters_);
  }

  void run() override {
    parameters_.validate();
    Console console = running_.start();
    const fs::path folder = out_;
    const fs::path model_path = folder / "model.json";
    const fs::path oof_path = folder / "oof.csv";
    const fs::path report_path = folder / "report.json";
    Outputs::Plan plan{.files = {oof_path, report_path}, .folder = folder};
    if (!no_refit_) plan.files.push_back(model_path);
    const Outputs outputs(plan, data_);

    const LabelledFiles input =
        TableReader(running_.host_threads(), console).for_training(data_, roles_);
    const CvResult result = with_places(input.places, {}, [&] {
      return cross_validate(input.data, parameters_,
                            {.folds = folds_,
                             .refit = !no_refit_,
                             .resources = running_.resources,
                             .observer = console.observer()});
    });
    console.timed_note(
        fmt::format("trained {} folds{}", folds_, result.model ? " and the refit" : ""));

    const std::vector<std::string>& classes = result.fold_models[0].schema.classes;
    warn_of_formulas(classes, console);
    outputs.write([&](const fs::path& path, Sink sink) {
      if (path == model_path) sink(result.model->to_json());
      if (path == report_path) sink(report_json(result));
      if (path == oof_path) {
        write_csv({.predictions = result.oof, .classes = classes, .fold_ids = result.fold_ids},
                  running_.host_threads(), sink);
      }
    });
    console.note(fmt::format("wrote {}oof.csv and report.json to {}",
                             result.model ? "model.json, " : "", out_));
    if (!result.model && fs::exists(model_path)) {
      console.warning(model_path.string() + " is from an earlier run");
    }
    write_stdout(json_ ? summary_json(result) : summary_text(result));
  }

 private:
  std::vector<std::string> data_;
  int folds_ = 5;
  std::string out_ = "shardboost-cv";
  bool json_ = false;
  bool no_refit_ = false;
  Running running_;
  ColumnRoles roles_;
  Parameters parameters_;
};

}  // namespace

std::unique_ptr<Command> make_cv_command() { return std::make_unique<Cv>(); }

}  // namespace shardboost::cli
