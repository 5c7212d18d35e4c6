#pragma once

#include <filesystem>
#include <fstream>
#include <map>
#include <optional>
#include <string>

#include "shardboost/tuning.hpp"
#include "training/problem.hpp"

namespace shardboost {

/// Finished trials, a line of JSON each, in a file that is only ever added to. A trial is found by
/// all that decides its result: the rows, the folds, its parameters and the score that it must
/// beat. All processes make one and know the same trials, and the first has the file.
class Journal {
 public:
  /// Throws InputError if the file is no journal or cannot be written.
  Journal(const std::filesystem::path& path, const Problem& problem);

  /// Fills in the trial's results, if it is there.
  bool recall(Trial& trial, std::optional<double> rival) const;
  void add(const Trial& trial, std::optional<double> rival);

 private:
  [[nodiscard]] std::string key_of(const Trial& trial, std::optional<double> rival) const;
  void read(const std::string& text);

  std::filesystem::path path_;
  std::string problem_hash_;
  std::map<std::string, Trial> known_;
  std::ofstream file_;
};

}  // namespace shardboost
