#pragma once

#include <vector>

#include "runtime/cluster/peers.hpp"
#include "shardboost/tuning.hpp"

/// What processes that work together must have been asked alike.
namespace shardboost {

void require_same_request(const Peers& peers, const Parameters& parameters,
                          const TrainOptions& options);
void require_same_request(const Peers& peers, const Parameters& parameters,
                          const CvOptions& options);
/// Only what a search adds to its cross-validation.
void require_same_search(const Peers& peers, const TuneOptions& options);

/// The value of each parameter, and the names of the user's functions.
std::vector<Fact> facts_of(const Parameters& parameters);

}  // namespace shardboost
