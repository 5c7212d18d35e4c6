#include <unistd.h>

#include "commands/commands.hpp"
#include "commands/common_flags.hpp"
#include "input/features.hpp"
#include "output/outputs.hpp"
#include "output/predictions_csv.hpp"
#include "output/text.hpp"

namespace shardboost::cli {
namespace {

namespace fs = std::filesystem;

class Predict : public Command {
 public:
  Predict() : Command("predict", "Write predictions as CSV") {}

  void declare(Flags& flags) override {
    add_data(flags, data_);
    flags.add_text("--model", "FILE", "A model from cv, train or Python", model_).required = true;
    flags.add_text("--output", "FILE", "By default, standard output", output_);
    flags.add_switch("--raw", "Write margins", raw_);
    running_.declare(flags);
  }

  void run() override {
    Console console = running_.start();
    std::optional<Outputs> outputs;
    if (output_) {
      outputs.emplace(Outputs::Plan{{*output_}}, joined(data_, {model_}));
    }
    const Model model = Model::load(model_);
    const LoadedTable input = read_features(data_, model.schema, running_.host_threads(), console);
    const Predictions predictions = with_places(input.places, {}, [&] {
      return model.predict(input.table, {.raw = raw_, .resources = running_.resources});
    });
    console.timed_note("predicted");

    std::vector<std::string> classes = model.schema.classes;
    if (!outputs && isatty(STDOUT_FILENO) == 1) {
      for (std::string& label : classes) label = printable(label);
    }
    if (!raw_) warn_of_formulas(classes, console);
    const auto write = [&](Sink sink) {
      write_csv({predictions, classes, raw_}, running_.host_threads(), sink);
    };
    if (outputs) {
      outputs->write([&](const fs::path&, Sink sink) { write(sink); });
      console.timed_note("wrote " + *output_);
    } else {
      write([](std::string_view text) { write_stdout(text); });
    }
  }

 private:
  std::vector<std::string> data_;
  std::string model_;
  std::optional<std::string> output_;
  bool raw_ = false;
  Running running_;
};

}  // namespace

std::unique_ptr<Command> make_predict_command() { return std::make_unique<Predict>(); }

}  // namespace shardboost::cli
