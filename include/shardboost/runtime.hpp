#pragma once

/// The whole device runtime.
#include "shardboost/runtime/cluster.hpp"
#include "shardboost/runtime/communicator.hpp"
#include "shardboost/runtime/device_pool.hpp"
#include "shardboost/runtime/launch.hpp"
#include "shardboost/runtime/launcher.hpp"
#include "shardboost/runtime/node_partition.hpp"
#include "shardboost/runtime/reduce.hpp"
#include "shardboost/runtime/sharded_vector.hpp"
#include "shardboost/runtime/transform.hpp"
#include "shardboost/runtime/vector_collectives.hpp"
