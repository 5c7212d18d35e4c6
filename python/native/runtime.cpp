#include <nanobind/stl/optional.h>
#include <nanobind/stl/pair.h>
#include <nanobind/stl/string.h>
#include <nanobind/stl/vector.h>

#include <utility>

#include "bindings.hpp"
#include "gil.hpp"
#include "shardboost/resources.hpp"
#include "shardboost/runtime/device_pool.hpp"
#include "shardboost/runtime/node_partition.hpp"
#include "shardboost/runtime/thread_pool.hpp"

namespace shardboost::python {
namespace {

namespace nb = nanobind;

nb::list list_gpus() {
  nb::list gpus;
  for (const GpuInfo& gpu : Gil().without(find_gpus).gpus) {
    gpus.append(nb::make_tuple(gpu.device.name(), gpu.multiprocessors, gpu.model, gpu.memory_bytes,
                               nb::make_tuple(gpu.compute_major, gpu.compute_minor), gpu.uuid));
  }
  return gpus;
}

std::pair<Index, Index> partition_rows(const std::vector<std::pair<int, std::vector<int>>>& nodes,
                                       Index rows, int node, std::optional<int> gpu) {
  std::vector<NodeGpus> listed;
  listed.reserve(nodes.size());
  for (const auto& [id, gpu_ids] : nodes) listed.push_back({NodeId{id}, gpu_ids});
  const NodePartition partition(std::move(listed), rows);
  const Range own =
      gpu ? partition.rows(NodeId{node}, Device::cuda(*gpu)) : partition.rows(NodeId{node});
  return {own.begin, own.end};
}

void open_pool(DevicePool* pool, const std::string& devices, std::optional<int> leases_per_device) {
  Gil().without([&] { new (pool) DevicePool(DeviceSet::parse(devices), leases_per_device); });
}

/// Python ends a lease at a known point, not when its object happens to be freed.
struct HeldLease {
  std::optional<DevicePool::Lease> lease;
};

std::optional<HeldLease> try_lease(DevicePool& pool) {
  auto lease = pool.try_lease([](Device) { return true; });
  if (!lease) return std::nullopt;
  return HeldLease{std::move(lease)};
}

}  // namespace

void bind_runtime(nb::module_& module) {
  nb::class_<Resources>(module, "Resources").def(nb::init<std::string, int>());
  module.def("available_cores", available_cores);
  module.def("gpus", list_gpus);
  module.def("partition_rows", partition_rows, nb::arg(), nb::arg(), nb::arg(), nb::arg().none());
  nb::class_<HeldLease>(module, "Lease")
      .def_prop_ro("device",
                   [](const HeldLease& held) { return held.lease.value().device().name(); })
      .def("end", [](HeldLease& held) { held.lease.reset(); });
  nb::class_<DevicePool>(module, "DevicePool")
      .def("__init__", open_pool, nb::arg(), nb::arg().none())
      .def("try_lease", try_lease, nb::keep_alive<0, 1>());
}

}  // namespace shardboost::python
