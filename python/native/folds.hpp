#pragma once

#include <memory>
#include <vector>

#include "shardboost/folds.hpp"

namespace shardboost::python {

/// Keeps the arrays that its columns view alive.
struct HeldFolds {
  Folds folds;
  std::vector<std::shared_ptr<const void>> storage;
};

}  // namespace shardboost::python
