#pragma once

#include <optional>

#include "flags.hpp"
#include "input/notation.hpp"

namespace shardboost::cli {

/// What the user says of the files, for when their contents leave it open.
struct ReadOptions {
  void declare(Flags& flags);

  Notation notation;
  /// The LibSVM index of a model's first feature.
  std::optional<int> first_index;
};

}  // namespace shardboost::cli
