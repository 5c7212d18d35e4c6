#pragma once

#include <vector>

#include "input/data_paths.hpp"
#include "input/portion.hpp"

namespace shardboost::cli {

/// The files that this process has a portion of, when all are laid end to end and divided by their
/// bytes. The first is always among them, for its columns. All processes must call it.
std::vector<DataPath> own_part(std::vector<DataPath> paths, const Share& share);

}  // namespace shardboost::cli
