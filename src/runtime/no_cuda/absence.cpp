#include "runtime/back_ends.hpp"
#include "runtime/collective/gpu_network.hpp"
#include "shardboost/runtime/cluster.hpp"
#include "shardboost/runtime/error.hpp"

namespace shardboost {

GpuInventory find_gpus() {
  return {.gpus = {}, .absence = "this copy of shardboost was built without CUDA"};
}

detail::GpuNetwork* detail::nccl_network() { return nullptr; }

std::string describe_nccl() { return "none: " + find_gpus().absence; }

std::vector<Device> started_gpus() { return {}; }

std::unique_ptr<Stream> open_cuda_stream(const GpuInfo& /*gpu*/, int /*threads*/) {
  throw InputError(find_gpus().absence);
}

}  // namespace shardboost
