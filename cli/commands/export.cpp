#include "commands/commands.hpp"
#include "output/console.hpp"
#include "output/outputs.hpp"
#include "output/text.hpp"
#include "shardboost/xgboost.hpp"

namespace shardboost::cli {
namespace {

class Export : public Command {
 public:
  Export() : Command("export", "Convert a model to XGBoost's format, or from it") {}

  void declare(Flags& flags) override {
    flags.add_text("--model", "FILE", "A model of shardboost's or of XGBoost's", model_).required =
        true;
    flags.add_text("--format", "NAME", "xgboost or shardboost", format_).required = true;
    flags.add_text("--output", "FILE", "By default, standard output", output_);
  }

  void run(const Peers& peers) override {
    if (peers.rank() != 0) return;
    if (format_ != "xgboost" && format_ != "shardboost") {
      throw InputError("--format must be xgboost or shardboost, not " + quote(format_));
    }
    Console console;
    if (!output_) return write_stdout(converted(console));
    const Outputs outputs({.files = {*output_}}, {model_});
    const std::string text = converted(console);
    outputs.write([&](const std::filesystem::path& /*path*/, Sink sink) { sink(text); });
    console.note("wrote " + *output_);
  }

 private:
  std::string converted(Console& console) const {
    const Model model = Model::load(model_);
    if (format_ == "shardboost") return model.to_json();
    XgboostExport exported = to_xgboost(model);
    for (const std::string& warning : exported.warnings) console.warning(warning);
    for (const std::string& note : exported.notes) console.note(note);
    return std::move(exported.json);
  }

  std::string model_;
  std::string format_;
  std::optional<std::string> output_;
};

}  // namespace

std::unique_ptr<Command> make_export_command() { return std::make_unique<Export>(); }

}  // namespace shardboost::cli
