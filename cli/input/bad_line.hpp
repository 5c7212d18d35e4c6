#pragma once

#include <string>

#include "shardboost/runtime/config.hpp"

namespace shardboost::cli {

struct BadLine {
  /// Counted from 0, at the start of the text that was read.
  Index line = 0;
  std::string problem;
};

}  // namespace shardboost::cli
