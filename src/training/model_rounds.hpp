#pragma once

#include <iterator>
#include <utility>

#include "shardboost/model.hpp"

namespace shardboost {

/// Appends the last rounds of `later`. A model that is still empty becomes all of it.
inline void add_last_rounds(Model& model, Model later, int rounds) {
  if (model.intercepts.empty()) {
    model = std::move(later);
    return;
  }
  std::move(later.trees.end() - Index{rounds} * later.outputs(), later.trees.end(),
            std::back_inserter(model.trees));
  model.parameters.rounds = model.rounds();
}

inline void drop_last_rounds(Model& model, int rounds) {
  model.trees.erase(model.trees.end() - Index{rounds} * model.outputs(), model.trees.end());
  model.parameters.rounds = model.rounds();
}

}  // namespace shardboost
