#pragma once

#include <string>
#include <vector>

#include "shardboost/model.hpp"

namespace shardboost::xgboost {

/// Throws InputError if 32-bit floats cannot make the model's splits. Returns warnings of where
/// they may be too coarse.
std::vector<std::string> check_precision(const Model& model);

}  // namespace shardboost::xgboost
