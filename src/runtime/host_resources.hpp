#pragma once

#include <cstddef>
#include <optional>
#include <string>
#include <vector>

#include "shardboost/runtime/config.hpp"

namespace shardboost {

std::string host_name();

/// Tells apart machines that have the same name. Empty where the system does not say.
std::string boot_id();

/// The numbers of the cores that this thread may run on.
std::vector<int> allowed_cores();

/// The CPU share of this process's container, if it has one.
std::optional<Index> core_quota();

/// The most memory that this process could ever hold: the machine's, capped by its container's.
std::size_t host_memory_limit();

/// The memory that the machine can give without swapping, up to `host_memory_limit`.
std::size_t free_host_memory();

}  // namespace shardboost
