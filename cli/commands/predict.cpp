#include <fmt/format.h>
#include <fmt/ranges.h>
#include <unistd.h>

#include "commands/commands.hpp"
#include "commands/common_flags.hpp"
#include "commands/scorer.hpp"
#include "output/relay.hpp"
#include "output/text.hpp"
#include "training/text_hash.hpp"

namespace shardboost::cli {
namespace {

namespace fs = std::filesystem;

/// `N`, or `FIRST:END`.
Range parse_rounds(const std::string& text) {
  const std::size_t colon = text.find(':');
  const bool both = colon != std::string::npos;
  const auto first = both ? parse_number<Index>(text.substr(0, colon)) : 0;
  const auto end = parse_number<Index>(text.substr(both ? colon + 1 : 0));
  if (first && end) return {*first, *end};
  throw InputError(
      fmt::format("--rounds must be a number, or a range such as 10:20, not {}", quote(text)));
}

class Predict : public Command {
 public:
  Predict() : Command("predict", "Write predictions as CSV or Parquet") {}

  void declare(Flags& flags) override {
    add_data(flags, data_);
    flags.add_text("--model", "FILE", "A model from cv, train, Python or XGBoost", model_)
        .required = true;
    flags.add_text("--output", "FILE", "By default, standard output", output_);
    flags.add_text("--format", "NAME", "csv or parquet; by default, what the output's name says",
                   format_);
    flags.add_switch("--raw", "Write margins", options_.raw);
    flags.add_switch("--shap", "Add each feature's SHAP value, and the bias", extras_.shap);
    flags.add_switch("--leaves", "Add the leaf that a row reaches in each tree", extras_.leaves);
    flags.add_text("--keep", "A,B", "Columns to copy to the output, such as ids", others_.kept);
    flags.add_text("--offset", "COL", "Added to the margins; by default, the column of training",
                   others_.offset);
    flags.add("--rounds", "N", "Use only the first N rounds, or with A:B those from A up to B",
              [this](const std::string& text) { options_.rounds = parse_rounds(text); });
    running_.declare(flags);
    others_.reading.declare(flags);
  }

  void run(const Peers& peers) override {
    Console console = running_.start(peers);
    const bool parquet = writes_parquet();
    Relay relay(peers);
    if (peers.rank() != 0) {
      return write(parquet, console, relay, [&](std::string_view block) { relay.keep(block); });
    }
    if (!output_) {
      if (parquet && writes_to_terminal()) {
        throw InputError("Parquet is not for a terminal; name a file with --output");
      }
      return write(parquet, console, relay, [](std::string_view text) { write_stdout(text); });
    }
    const Outputs outputs({.files = {*output_}}, joined(data_, {model_}));
    outputs.write(
        [&](const fs::path& /*path*/, Sink sink) { write(parquet, console, relay, sink); });
    console.note("wrote " + *output_);
  }

 private:
  /// Open MPI gives its processes a terminal even when its own output goes to a file.
  [[nodiscard]] bool writes_to_terminal() const {
    return !output_ && running_.share.peers.alone() && isatty(STDOUT_FILENO) == 1;
  }

  [[nodiscard]] bool writes_parquet() const {
    if (!format_) {
      const std::string ending = lower_case(fs::path(output_.value_or("")).extension().string());
      for (const char* other : {".gz", ".zst", ".tsv", ".arrow", ".feather"}) {
        if (ending != other) continue;
        throw InputError(fmt::format(
            "cannot write a {} file; end --output in .csv or .parquet, or give --format to keep "
            "the name",
            ending));
      }
      return ending == ".parquet" || ending == ".pq";
    }
    if (format_ == "csv" || format_ == "parquet") return format_ == "parquet";
    throw InputError("--format must be csv or parquet, not " + quote(*format_));
  }

  void require_same_request(const Model& model, bool parquet) const {
    const Peers& peers = running_.share.peers;
    if (peers.alone()) return;
    const Range rounds = options_.rounds.value_or(Range{0, model.rounds()});
    peers.require_same({{"the model's hash", hash_text(model.to_json())},
                        {"--format", parquet ? "parquet" : "csv"},
                        {"--raw", fmt::to_string(options_.raw)},
                        {"--shap", fmt::to_string(extras_.shap)},
                        {"--leaves", fmt::to_string(extras_.leaves)},
                        {"--keep", fmt::format("[{}]", fmt::join(others_.kept, ","))},
                        {"--offset", others_.offset.value_or("not given")},
                        {"--rounds", fmt::format("{}:{}", rounds.begin, rounds.end)}});
  }

  void write(bool parquet, Console& console, Relay& relay, Sink sink) {
    const Peers& peers = running_.share.peers;
    const Predictor predictor(Model::load(model_));
    require_same_request(predictor.model(), parquet);
    const Schema& schema = predictor.model().schema;
    FeatureBatches batches(data_, schema, others_, console, running_.share);
    extras_.kept_names = batches.kept_names();
    options_.resources = running_.own;
    // A file's sink throws once a signal has asked the run to stop.
    options_.on_step = [sink] { sink({}); };
    Scorer scorer(predictor, options_, extras_);

    ThreadPool pool(running_.host_threads());
    const bool continues = peers.rank() != 0;
    const CsvStyle style{
        .printable = writes_to_terminal(), .console = &console, .continues = continues};
    const auto writer =
        parquet ? make_parquet_writer(sink, continues) : make_csv_writer(sink, pool, style);
    if (!parquet && !options_.raw) warn_of_formulas(schema.classes, console);
    Index rows = 0;
    while (const std::optional<FeatureBatch> batch = batches.next(pool)) {
      scorer.score(*batch, *writer);
      rows += batch->table.rows;
    }
    relay.deliver([&](std::string_view block) { writer->append(block); });
    writer->finish();
    console.gather_warnings();
    console.timed_note("predicted " + counted(peers.reduce(rows, ReduceOp::sum), "row"));
  }

  std::vector<std::string> data_;
  std::string model_;
  std::optional<std::string> output_;
  std::optional<std::string> format_;
  PredictOptions options_;
  Scorer::Extras extras_;
  FeatureBatches::OtherColumns others_;
  Running running_;
};

}  // namespace

std::unique_ptr<Command> make_predict_command() { return std::make_unique<Predict>(); }

}  // namespace shardboost::cli
