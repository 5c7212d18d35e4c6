#include "commands/commands.hpp"
#include "commands/folded_command.hpp"

namespace shardboost::cli {
namespace {

class Cv : public FoldedCommand {
 public:
  Cv() : FoldedCommand("cv", "Cross-validate, print the score, and refit on all rows") {}

 protected:
  Found find(const LabelledTable& data, const Parameters& parameters, const CvOptions& options,
             Console& console) override {
    CvResult result = cross_validate(data, parameters, options);
    console.timed_note("trained " + result.folds + (result.model ? " and the refit" : ""));
    return {Report(result, data, options.resources), std::move(result)};
  }
};

}  // namespace

std::unique_ptr<Command> make_cv_command() { return std::make_unique<Cv>(); }

}  // namespace shardboost::cli
