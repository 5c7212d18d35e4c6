#pragma once

#include "flags.hpp"
#include "input/roles.hpp"
#include "shardboost/parameters.hpp"

/// What all commands that train share.
namespace shardboost::cli {

void add_roles(Flags& flags, ColumnRoles& roles);
void add_parameters(Flags& flags, Parameters& parameters);

}  // namespace shardboost::cli
