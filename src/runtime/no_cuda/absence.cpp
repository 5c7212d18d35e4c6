#include "runtime/back_ends.hpp"
#include "shardboost/runtime/error.hpp"

namespace shardboost {

GpuInventory find_gpus() {
  return {.gpus = {}, .absence = "this copy of shardboost was built without CUDA"};
}

std::vector<Device> started_gpus() { return {}; }

std::unique_ptr<Stream> open_cuda_stream(const GpuInfo& /*gpu*/, int /*threads*/) {
  throw InputError(find_gpus().absence);
}

}  // namespace shardboost
