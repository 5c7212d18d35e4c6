#pragma once

#include <chrono>
#include <map>
#include <string>

#include "training/course.hpp"
#include "training/problem.hpp"

namespace shardboost {

/// Keeps a training run's checkpoint. All processes make one, and the first reads and writes.
class Checkpointer {
 public:
  /// Throws InputError if the file cannot be written. Borrows the options.
  Checkpointer(const Problem& problem, const TrainOptions& options, CheckpointOptions file);

  /// Takes the course through the rounds that the file has, as far as its schedule goes, and
  /// returns the model at that point; nothing if there is no file. Throws InputError for a file
  /// that is damaged or is of another run, and leaves it as it is.
  std::optional<Model> resume(Course& course);

  [[nodiscard]] bool is_due() const;
  /// The model has all of the course's rounds.
  void save(const Course& course, const Model& model);

 private:
  using Clock = std::chrono::steady_clock;

  void require_this_run(const std::map<std::string, std::string>& saved) const;

  const Problem& problem_;
  const TrainOptions& options_;
  CheckpointOptions file_;
  std::map<std::string, std::string> facts_;
  int saved_rounds_ = 0;
  Clock::time_point last_save_ = Clock::now();
};

}  // namespace shardboost
