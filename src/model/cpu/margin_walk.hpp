#pragma once

#include "model/walk.hpp"

namespace shardboost::cpu {

/// `add_trees` for one round on host threads, with the vector walk of prediction where a tree suits
/// it. `map` describes the planes, which must end with one of zeros.
void add_round(Stream& stream, const BinMap& map, const Walk& walk);

}  // namespace shardboost::cpu
