#include <fmt/format.h>

#include "commands/commands.hpp"
#include "commands/common_flags.hpp"
#include "commands/training_flags.hpp"
#include "output/outputs.hpp"
#include "shardboost/training.hpp"

namespace shardboost::cli {
namespace {

namespace fs = std::filesystem;

/// A metric's line has its score on each validation set.
std::string summary_text(const TrainResult& result, int earlier_rounds) {
  const auto line = [](std::string_view label, const auto& value) {
    return fmt::format("{:<10}  {}\n", label, value);
  };
  const int rounds = result.model.rounds();
  const int new_rounds = rounds - earlier_rounds;
  std::string text = line("objective", name(*result.model.parameters.objective));
  for (const Curve& first : result.curves) {
    if (first.validation_set > 0 || rounds == 0) continue;
    std::vector<double> scores;
    for (const Curve& curve : result.curves) {
      if (curve.metric == first.metric) scores.push_back(curve.scores.at(new_rounds - 1));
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
    flags.add_text("--init-model", "FILE", "A model to add the new rounds to", init_model_);
    flags.add_text("--checkpoint", "FILE", "Saved as the run goes; if it is there, the run resumes",
                   checkpoint_);
    flags.add_span(
        "--checkpoint-seconds",
        fmt::format("The time between two saves; by default {}", CheckpointOptions().seconds),
        checkpoint_seconds_);
    running_.declare(flags);
    add_roles(flags, roles_);
    add_parameters(flags, parameters_);
  }

  void run(const Peers& peers) override {
    parameters_.validate();
    Console console = running_.start(peers);
    std::vector<std::string> inputs = joined(data_, valid_);
    if (init_model_) inputs.push_back(*init_model_);
    std::optional<Outputs> outputs;
    if (peers.rank() == 0) outputs.emplace(Outputs::Plan{.files = {model_}}, inputs);
    // In a folder of data, the run that resumes would read it as rows.
    if (outputs && checkpoint_) const Outputs trial({.files = {*checkpoint_}}, inputs);
    const Model earlier = init_model_ ? Model::load(*init_model_) : Model();
    for (const Feature& feature : earlier.schema.features) {
      if (feature.categorical && !feature.coded && earlier.schema.named)
        roles_.categorical.push_back(feature.name);
    }
    LabelledFiles input;
    std::vector<RowPlaces> validation_places;
    TrainOptions options{.init_model = init_model_ ? &earlier : nullptr,
                         .resources = running_.resources,
                         .observer = console.observer(),
                         .checkpoint = checkpoint()};
    {
      TableReader reader(running_.host_threads(), console, running_.share);
      input = reader.for_training(data_, roles_);
      for (const std::string& path : valid_) {
        LabelledFiles validation = reader.for_validation({path}, input.data);
        options.validation.push_back(std::move(validation.data));
        validation_places.push_back(std::move(validation.places));
      }
    }
    console.gather_warnings();
    const TrainResult result = with_places(input.places, validation_places,
                                           [&] { return train(input.data, parameters_, options); });
    console.timed_note("trained");
    if (!outputs) return;

    outputs->write([&](const fs::path&, Sink sink) { sink(result.model.to_json()); });
    console.note("wrote " + model_);
    write_stdout(summary_text(result, init_model_ ? earlier.rounds() : 0));
  }

 private:
  [[nodiscard]] std::optional<CheckpointOptions> checkpoint() const {
    if (!checkpoint_) {
      if (checkpoint_seconds_) throw InputError("--checkpoint-seconds needs --checkpoint FILE");
      return {};
    }
    if (fs::weakly_canonical(fs::absolute(*checkpoint_)) ==
        fs::weakly_canonical(fs::absolute(model_))) {
      throw InputError("--checkpoint and --model name the same file; give each its own");
    }
    return CheckpointOptions{*checkpoint_,
                             checkpoint_seconds_.value_or(CheckpointOptions().seconds)};
  }

  std::vector<std::string> data_;
  std::string model_;
  std::optional<std::string> init_model_;
  std::optional<std::string> checkpoint_;
  std::optional<double> checkpoint_seconds_;
  std::vector<std::string> valid_;
  Running running_;
  ColumnRoles roles_;
  Parameters parameters_;
};

}  // namespace

std::unique_ptr<Command> make_train_command() { return std::make_unique<Train>(); }

}  // namespace shardboost::cli
