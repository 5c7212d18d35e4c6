#include <cub/device/device_radix_sort.cuh>

#include "objective/sorter.hpp"
#include "shardboost/runtime/detail/cuda_check.cuh"

namespace shardboost {

void Sorter::sort_on_gpu(Range bits) {
  cub::DoubleBuffer keys(keys_.data(), spare_keys_.data());
  cub::DoubleBuffer values(values_.data(), spare_values_.data());
  const auto low = static_cast<int>(bits.begin);
  const auto high = static_cast<int>(bits.end);
  const cudaStream_t stream = detail::cuda_stream(*stream_);
  std::size_t bytes = 0;
  // Without a workspace, CUB only says how large one must be.
  const auto run = [&](void* workspace) {
    using Radix = cub::DeviceRadixSort;
    detail::check_cuda(
        values_.size() > 0
            ? Radix::SortPairs(workspace, bytes, keys, values, keys_.size(), low, high, stream)
            : Radix::SortKeys(workspace, bytes, keys, keys_.size(), low, high, stream),
        "sort");
  };
  run(nullptr);
  workspace_.grow(static_cast<Index>(bytes) + 1);
  run(workspace_.data());
  if (keys.selector != 0) swap_with_spares();
}

}  // namespace shardboost
