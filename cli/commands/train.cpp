#include <fmt/format.h>

#include "commands/commands.hpp"
#include "commands/common_flags.hpp"
#include "commands/training_flags.hpp"
#include "output/outputs.hpp"
#include "shardboost/runtime/launcher.hpp"
#include "shardboost/training.hpp"

namespace shardboost::cli {
namespace {

namespace fs = std::filesystem;

/// A metric's line has its score on each validation set.
std::string summary_text(const TrainResult& result) {
  const auto line = [](std::string_view label, const auto& value) {
    return fmt::format("{:<10}  {}\n", label, value);
  };
  const int rounds = result.model.rounds();
  std::string text = line("objective", name(*result.model.parameters.objective));
  for (const Curve& first : result.curves) {
    if (first.validation_set > 0 || rounds == 0) continue;
    std::vector<double> scores;
    for (const Curve& curve : result.curves) {
      if (curve.metric == first.metric) scores.push_back(curve.scores.at(rounds - 1));
    }
    text += line(first.metric, fmt::format("{:.6g}", fmt::join(scores, "  ")));
  }
  return text + line("rounds", rounds);
}

class Train : public Command {
 public:
  Train() : Command("train", "Train one model") {}

  void declare(Flags& flags) override {
    add_data(flags, data_);
    flags.add_text("--model", "FILE", "Where to write the model", model_).required = true;
    flags.add_text("--valid", "FILE",
                   "Rows to score on; repeat it for several sets, of which the last stops the run",
                   valid_);
    running_.declare(flags);
    add_roles(flags, roles_);
    add_parameters(flags, parameters_);
  }

  void run() override {
    require_one_process("shardboost train");
    parameters_.validate();
    Console console = running_.start();
    const Outputs outputs({.files = {model_}}, joined(data_, valid_));
    LabelledFiles input;
    std::vector<RowPlaces> validation_places;
    TrainOptions options{.resources = running_.resources, .observer = console.observer()};
    {
      TableReader reader(running_.host_threads(), console);
      input = reader.for_training(data_, roles_);
      for (const std::string& path : valid_) {
        LabelledFiles validation = reader.for_validation({path}, input.data);
        options.validation.push_back(std::move(validation.data));
        validation_places.push_back(std::move(validation.places));
      }
    }
    const TrainResult result = with_places(input.places, validation_places,
                                           [&] { return train(input.data, parameters_, options); });
    console.timed_note("trained");

    outputs.write([&](const fs::path&, Sink sink) { sink(result.model.to_json()); });
    console.note("wrote " + model_);
    write_stdout(summary_text(result));
  }

 private:
  std::vector<std::string> data_;
  std::string model_;
  std::vector<std::string> valid_;
  Running running_;
  ColumnRoles roles_;
  Parameters parameters_;
};

}  // namespace

std::unique_ptr<Command> make_train_command() { return std::make_unique<Train>(); }

}  // namespace shardboost::cli
