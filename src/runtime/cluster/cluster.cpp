#include "shardboost/runtime/cluster.hpp"

#include <fmt/format.h>

#include <new>
#include <optional>
#include <utility>

#include "runtime/cluster/mpi_link.hpp"
#include "runtime/cluster/peers.hpp"
#include "runtime/cluster/placement.hpp"
#include "runtime/collective/run.hpp"
#include "runtime/device_list.hpp"
#include "runtime/host_resources.hpp"
#include "shardboost/runtime/error.hpp"

namespace shardboost {
namespace {

using detail::MpiLink;
using detail::MpiSession;

const Process& own_process(const Cluster& cluster) {
  return cluster.processes()[static_cast<std::size_t>(cluster.rank())];
}

/// The vector or string of each process of this node, by local rank.
template <class Elements>
std::vector<Elements> gather_on_node(const Cluster& cluster, const Elements& own) {
  std::vector<Elements> all = Peers(&cluster).gather(own);
  std::vector<Elements> on_node;
  for (std::size_t rank = 0; rank < all.size(); ++rank) {
    if (cluster.processes()[rank].node == own_process(cluster).node) {
      on_node.push_back(std::move(all[rank]));
    }
  }
  return on_node;
}

}  // namespace

Cluster::Cluster() : processes_{{.host = host_name(), .cores = available_cores()}} {}

Cluster::Cluster(std::unique_ptr<MpiLink> link)
    : link_(std::move(link)), processes_(link_->processes()) {
  const std::vector own = {detail::share_of_cores(gather_on_node(*this, allowed_cores()),
                                                  own_process(*this).local_rank, core_quota())};
  const auto shares = Peers(this).gather(own);
  for (std::size_t rank = 0; rank < shares.size(); ++rank) processes_[rank].cores = shares[rank][0];
}

Cluster Cluster::join() {
  const int launched = launched_processes();
  if (launched == 1) return {};
  MpiSession& session = MpiSession::get();
  session.start();
  const int found = session.mpi.size(session.mpi.world());
  if (found != launched) {
    throw InputError(fmt::format(
        "{} processes were started, but shardboost's MPI ({}) sees {}; start them with that MPI's "
        "launcher, or run shardboost-build-mpi with this launcher's mpicxx on PATH",
        launched, session.mpi.library(), found));
  }
  return Cluster(std::make_unique<MpiLink>(session, session.mpi.world(), MpiLink::Order::by_node));
}

Cluster Cluster::borrow(int fortran_handle) {
  MpiSession& session = MpiSession::get();
  if (!session.mpi.running()) {
    throw InputError(
        "the communicator is not of the MPI that shardboost's module was built for, or MPI is not "
        "running; start MPI first, or run shardboost-build-mpi with your MPI's mpicxx on PATH");
  }
  return Cluster(std::make_unique<MpiLink>(session, fortran_handle, MpiLink::Order::as_given));
}

Cluster::Cluster(Cluster&&) noexcept = default;
Cluster& Cluster::operator=(Cluster&&) noexcept = default;
Cluster::~Cluster() = default;

int Cluster::rank() const { return link_ ? link_->rank() : 0; }

std::vector<std::vector<Device>> Cluster::divide(std::string_view text,
                                                 const GpuPlatform& platform) const {
  std::vector<Device> named;
  std::string gpus;
  run([&] {
    named = parse_devices(text, platform);
    for (const Device device : named) {
      if (device.is_gpu()) gpus += find_gpu(device, platform.inventory()).uuid + ' ';
    }
  });
  return Peers(this).gather(
      detail::share_of_devices(named, gather_on_node(*this, gpus), own_process(*this).local_rank));
}

DeviceSet Cluster::devices(std::string_view text, int threads, const GpuPlatform& platform) const {
  const std::vector<Device> own = divide(text, platform)[static_cast<std::size_t>(rank())];
  std::optional<DeviceSet> opened;
  run([&] { opened.emplace(own, threads != 0 ? threads : own_process(*this).cores, platform); });
  return *opened;
}

Range Cluster::rows(const DeviceSet& devices, Index count) const {
  const detail::Run layout(devices, size() > 1 ? link_.get() : nullptr);
  return {even_part(count, layout.ranks(), layout.first_rank).begin,
          even_part(count, layout.ranks(), layout.first_rank + devices.size() - 1).end};
}

void Cluster::run(FunctionRef<void()> body) const {
  if (size() == 1) return body();
  try {
    body();
  } catch (const std::bad_alloc&) {
    link_->report("out of memory", false);
    throw;
  } catch (const std::exception& error) {
    link_->report(error.what(), dynamic_cast<const InputError*>(&error) != nullptr);
    throw;
  } catch (...) {
    link_->report("it threw an exception", false);
    throw;
  }
  link_->meet({.kind = detail::Call::Kind::finish});
}

void run_on_shards(const Cluster& cluster, const DeviceSet& devices,
                   FunctionRef<void(Shard)> body) {
  cluster.run([&] {
    detail::Run(devices, cluster.size() > 1 ? cluster.link_.get() : nullptr).execute(body);
  });
}

}  // namespace shardboost
