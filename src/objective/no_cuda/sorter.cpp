#include "objective/sorter.hpp"

#include "shardboost/runtime/error.hpp"

namespace shardboost {

void Sorter::sort_on_gpu(Range /*bits*/) {
  throw DeviceError("this build has no CUDA, so it cannot sort on " + stream_->device().name());
}

}  // namespace shardboost
