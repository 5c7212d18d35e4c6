

#include "commands/commands.hpp"
#include "commands/common_flags.hpp"
#include "commands/training_flags.hpp"
#include "output/outputs.hpp"
#include "output/report.hpp"

namespace shardboost::cli {
namespace {

namespace fs = std::filesystem;

class Train : public Command {
 public:
  Train() : Command("train", "Train one model") {}

  void declare(Flags& flags) override {
    add_data(flags, data_);
    flags.add_text("--model", "FILE", "Where to write the model", model_).required = true;
    flags.add_text("--valid", "FILE",
                   "Rows to score on and stop early by; repeat it for several files", valid_);
    running_.declare(flags);
    add_roles(flags, roles_);
    add_parameters(flags, parameters_);
  }

  void run() override {
    parameters_.validate();
    Console console = running_.start();
    const Outputs outputs({.files = {model_}}, joined(data_, valid_));
    LabelledFiles input;
    RowPlaces validation_places;
    TrainOptions options{.resources = running_.resources, .observer = console.observer()};
    {
      TableReader reader(running_.host_threads(), console);
      input = reader.for_training(data_, roles_);
      if (!valid_.empty()) {
        LabelledFiles validation = reader.for_validation(valid_, input.data);
        options.validation = std::move(validation.data);
        validation_places = std::move(validation.places);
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
