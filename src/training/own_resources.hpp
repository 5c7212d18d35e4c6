#pragma once

#include "shardboost/resources.hpp"

namespace shardboost {

/// This process's share of the devices and cores, by name; all processes of the cluster must ask.
/// Among several, `auto` means the GPUs if each process sees one. A lone process keeps all as it
/// is.
Resources own_resources(Resources resources);

}  // namespace shardboost
