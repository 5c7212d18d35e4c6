#pragma once

#include <string>

#include "shardboost/model.hpp"

namespace shardboost {

/// A hash of all that decides the model's predictions, however a file spells it. It guards against
/// mishaps, not forgery. Files hold it, so it must never change for a format version.
std::string checksum(const Model& model);

}  // namespace shardboost
