#pragma once

#include <vector>

#include "runtime/cluster/peers.hpp"
#include "training/course.hpp"
#include "training/held_out_margins.hpp"

namespace shardboost {

/// What growing one set of parameters gave.
struct Outcome {
  /// Fills in what only other processes have, and sorts `tested`. All processes must call it.
  void complete(const Peers& peers);

  Course course;
  /// One for each fold, with the course's final number of rounds.
  std::vector<Model> models = {};
  /// By fold, after that round.
  std::vector<TestedMargins> tested = {};
};

}  // namespace shardboost
