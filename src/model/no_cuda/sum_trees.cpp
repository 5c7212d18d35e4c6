#include "model/device_trees.hpp"

namespace shardboost {

void DeviceTrees::sum_on_gpu(BinPlanes /*bins*/, Index /*rows*/, float* /*sums*/) {
  throw InputError(find_gpus().absence);
}

}  // namespace shardboost
