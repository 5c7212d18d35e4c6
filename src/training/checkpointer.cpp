#include "training/checkpointer.hpp"

#include <fmt/format.h>

#include "metric/evaluator.hpp"
#include "shardboost/atomic_file.hpp"
#include "training/agreement.hpp"
#include "training/checkpoint.hpp"
#include "training/fingerprint.hpp"
#include "training/first_process_file.hpp"
#include "training/model_rounds.hpp"
#include "training/text_hash.hpp"

namespace shardboost {

Checkpointer::Checkpointer(const Problem& problem, const TrainOptions& options,
                           CheckpointOptions file)
    : problem_(problem), options_(options), file_(std::move(file)) {
  if (!(file_.seconds >= 0)) throw InputError("the seconds between checkpoints must be 0 or more");
  if (problem.peers().rank() == 0) const AtomicFile trial(file_.path);
  for (Fact& fact : facts_of(problem.parameters)) facts_[fact.name] = std::move(fact.value);
  // These decide only where the run ends.
  facts_.erase("rounds");
  facts_.erase("early_stopping_rounds");
  facts_["data"] = fingerprint(problem);
  facts_["init_model"] =
      options.init_model ? hash_text(options.init_model->to_json()) : "not given";
}

void Checkpointer::require_this_run(const std::map<std::string, std::string>& saved) const {
  const auto saved_value = [&](const std::string& name) {
    return saved.contains(name) ? saved.at(name) : "not given";
  };
  // The parameters come first, since some of them change the bins.
  for (const auto& [name, value] : facts_) {
    if (name == "data" || saved_value(name) == value) continue;
    throw InputError(
        fmt::format("{} was {} in its run, and is now {}", name, saved_value(name), value));
  }
  if (saved_value("data") != facts_.at("data")) {
    throw InputError("its run had other training or validation data");
  }
}

std::optional<Model> Checkpointer::resume(Course& course) {
  const std::string text = read_on_first_process(file_.path, problem_.peers());
  if (text.empty()) return {};
  const std::size_t metrics = metrics_of(problem_.parameters).size();
  const int earlier_rounds = options_.init_model != nullptr ? options_.init_model->rounds() : 0;
  Checkpoint saved;
  try {
    saved = Checkpoint::from_text(text);
    require_this_run(saved.facts);
    const auto is_whole = [&](const std::vector<double>& round) {
      return round.size() == metrics * options_.validation.size();
    };
    if (saved.model.rounds() != earlier_rounds + std::ssize(saved.scores) ||
        !std::ranges::all_of(saved.scores, is_whole)) {
      throw InputError("its scores do not match its trees");
    }
  } catch (const InputError& error) {
    throw InputError(
        fmt::format("cannot resume from {}: {}; to start afresh, name another checkpoint",
                    quote(file_.path.string()), error.what()));
  }

  saved_rounds_ = static_cast<int>(saved.scores.size());
  while (course.rounds_done() < saved_rounds_ && !course.ended()) {
    RoundScores scores(options_.validation.size());
    for (std::size_t k = 0; const double score : saved.scores[course.rounds_done()]) {
      scores[k++ / metrics].push_back({score, {score}});
    }
    course.record(std::move(scores));
  }
  drop_last_rounds(saved.model, saved_rounds_ - course.rounds_done());
  if (options_.observer.on_note) {
    options_.observer.on_note(fmt::format("resuming after round {}", course.rounds_done()));
  }
  return std::move(saved.model);
}

bool Checkpointer::is_due() const {
  return std::chrono::duration<double>(Clock::now() - last_save_).count() >= file_.seconds;
}

void Checkpointer::save(const Course& course, const Model& model) {
  if (course.rounds_done() <= saved_rounds_) return;
  Checkpoint checkpoint{.facts = facts_, .scores = {}, .model = model};
  for (const RoundScores& sets : course.scores()) {
    std::vector<double>& round = checkpoint.scores.emplace_back();
    for (const std::vector<Score>& set : sets) {
      for (const Score& score : set) round.push_back(score.pooled);
    }
  }
  AtomicFile file(file_.path);
  file.write(checkpoint.to_text());
  file.commit();
  saved_rounds_ = course.rounds_done();
  last_save_ = Clock::now();
}

}  // namespace shardboost
