#include "model/device_walk.hpp"

namespace shardboost {

bool add_trees_staged(Stream& /*stream*/, const Walk& /*walk*/, int /*planes*/) { return false; }

}  // namespace shardboost
