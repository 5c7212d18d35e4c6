#include <fmt/core.h>

#include <algorithm>

#include "commands/commands.hpp"
#include "commands/folded_command.hpp"
#include "output/outputs.hpp"
#include "output/text.hpp"

namespace shardboost::cli {
namespace {

Dimension parse_dimension(const std::string& text) {
  const std::size_t equals = text.find('=');
  if (equals == std::string::npos) {
    throw InputError(
        fmt::format("--search: {} must name a parameter and its values, as in subsample=0.5..1 or "
                    "max-depth=4,6,8",
                    quote(text)));
  }
  std::string parameter = text.substr(0, equals);
  std::ranges::replace(parameter, '-', '_');
  return Dimension::parse(parameter, text.substr(equals + 1));
}

class Tune : public FoldedCommand {
 public:
  Tune() : FoldedCommand("tune", "Search for the parameters that cross-validate best, and refit") {}

 protected:
  void declare_own(Flags& flags) override {
    flags.add_count("--trials",
                    fmt::format("How many; by default {}, unless --seconds is given",
                                TuneOptions::default_trials),
                    1, search_.trials);
    flags.add_span("--seconds", "The time to search for, such as 90, 10m or 2h", search_.seconds);
    flags
        .add("--search", "NAME=VALUES",
             "Such as max-depth=4,6,8 or eta=0.01..0.3:log; repeat it for each parameter",
             [this](const std::string& text) { search_.space.push_back(parse_dimension(text)); })
        .repeats = true;
  }

  Found find(const LabelledTable& data, const Parameters& parameters, const CvOptions& options,
             Console& console) override {
    TuneOptions search = search_;
    search.cv = options;
    search.journal = folder() / "trials.jsonl";
    const NewFolders journal_folder(Peers(options.resources.cluster).rank() == 0 ? folder() : "");
    TuneResult result = tune(data, parameters, search);
    console.timed_note(
        fmt::format("ran {} on {}", counted(std::ssize(result.trials), "trial"), result.folds));
    return {Report(result, data, options.resources), std::move(result)};
  }

 private:
  TuneOptions search_;
};

}  // namespace

std::unique_ptr<Command> make_tune_command() { return std::make_unique<Tune>(); }

}  // namespace shardboost::cli
