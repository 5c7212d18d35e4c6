#include "runtime/gpu_memory.hpp"

#include "shardboost/runtime/error.hpp"

namespace shardboost {

Device device_of(const void* /*address*/) { return {}; }

void wait_for_stream(Device /*gpu*/, std::uintptr_t /*handle*/) {
  throw InputError(find_gpus().absence);
}

std::unique_ptr<TransferSlot> TransferSlot::open(Stream& /*gpu_stream*/, std::size_t /*bytes*/) {
  throw InputError(find_gpus().absence);
}

}  // namespace shardboost
