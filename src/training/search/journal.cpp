#include "training/search/journal.hpp"

#include <fmt/format.h>

#include <cerrno>
#include <limits>
#include <nlohmann/json.hpp>
#include <sstream>
#include <system_error>

#include "data/text.hpp"
#include "training/fingerprint.hpp"
#include "training/first_process_file.hpp"
#include "training/text_hash.hpp"

namespace shardboost {
namespace {

using Json = nlohmann::ordered_json;

constexpr std::string_view heading = R"({"shardboost_trials":1})";

Json parameters_of(const Trial& trial) {
  Json values;
  for (const ParameterInfo& info : parameter_table()) {
    if (const auto value = trial.parameters.get(info.name)) values[std::string(info.name)] = *value;
  }
  return values;
}

/// JSON has null for all that is not finite.
double number(const Json& value) {
  return value.is_null() ? std::numeric_limits<double>::quiet_NaN() : value.get<double>();
}

}  // namespace

Journal::Journal(const std::filesystem::path& path, const Problem& problem)
    : path_(path), problem_hash_(fingerprint(problem)) {
  if (problem.parameters.custom_objective || !problem.parameters.custom_metrics.empty()) {
    throw InputError(
        "a journal cannot tell one function from another; search without one, or "
        "with built-in objectives and metrics");
  }
  const std::string text = read_on_first_process(path, problem.peers());
  read(text);
  if (problem.peers().rank() != 0) return;
  file_.open(path, std::ios::app | std::ios::ate);
  if (!file_) {
    throw InputError(fmt::format("cannot write the journal {}: {}", quote(path.string()),
                                 std::generic_category().message(errno)));
  }
  if (file_.tellp() == 0) file_ << heading << '\n';
  if (!text.empty() && !text.ends_with('\n')) file_ << '\n';
}

void Journal::read(const std::string& text) {
  std::istringstream file(text);
  std::string line;
  if (!std::getline(file, line)) return;
  if (line != heading) {
    throw InputError(
        fmt::format("{} is not a journal of trials; name another file", quote(path_.string())));
  }
  while (std::getline(file, line)) {
    try {
      const Json entry = Json::parse(line);
      Trial trial{.parameters = {},
                  .score = number(entry.at("score")),
                  .rounds = entry.at("rounds"),
                  .dropped = entry.at("dropped"),
                  .curve = {}};
      for (const Json& score : entry.at("curve")) trial.curve.push_back(number(score));
      if (trial.rounds < 1 || trial.rounds > std::ssize(trial.curve)) continue;
      known_.emplace(entry.at("key"), std::move(trial));
    } catch (const Json::exception&) {
      continue;  // A kill cut the line short, so that trial runs again.
    }
  }
}

std::string Journal::key_of(const Trial& trial, std::optional<double> rival) const {
  const Json identity{problem_hash_, parameters_of(trial), rival ? Json(*rival) : Json()};
  return hash_text(identity.dump());
}

bool Journal::recall(Trial& trial, std::optional<double> rival) const {
  const auto found = known_.find(key_of(trial, rival));
  if (found == known_.end()) return false;
  const Trial& known = found->second;
  trial = {trial.number, trial.parameters, known.score, known.rounds, known.dropped, known.curve};
  return true;
}

void Journal::add(const Trial& trial, std::optional<double> rival) {
  if (!file_.is_open()) return;
  const Json entry{{"key", key_of(trial, rival)},
                   {"score", trial.score},
                   {"rounds", trial.rounds},
                   {"dropped", trial.dropped},
                   {"parameters", parameters_of(trial)},
                   {"curve", trial.curve}};
  if (file_ << entry.dump() << '\n' << std::flush) return;
  throw std::system_error(errno, std::generic_category(),
                          "cannot write the journal " + quote(path_.string()));
}

}  // namespace shardboost
