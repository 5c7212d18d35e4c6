#include <fmt/format.h>

#include <string>
#include <vector>

#include "commands/commands.hpp"
#include "output/console.hpp"
#include "output/text.hpp"
#include "shardboost/runtime/cluster.hpp"

namespace shardboost::cli {
namespace {

void list_own_devices() {
  constexpr double gibibyte = 1 << 30;
  std::string text = fmt::format("{:<8}{}\n", "cpu", counted(available_cores(), "core"));
  const GpuInventory inventory = find_gpus();
  for (const GpuInfo& gpu : inventory.gpus) {
    text +=
        fmt::format("{:<8}{}, {:.1f} GiB, {} multiprocessors, compute capability {}.{}\n",
                    gpu.device.name(), gpu.model, static_cast<double>(gpu.memory_bytes) / gibibyte,
                    gpu.multiprocessors, gpu.compute_major, gpu.compute_minor);
  }
  write_stdout(text);
  if (inventory.gpus.empty()) Console().note("no GPU: " + inventory.absence);
}

/// A line for each process, in the order of their rows.
void show_map(const Cluster& cluster, const std::string& devices) {
  std::vector<std::string> lists;
  std::size_t width = 7;
  for (const std::vector<Device>& share : cluster.divide(devices)) {
    std::string& list = lists.emplace_back();
    for (const Device device : share) list.append(list.empty() ? "" : ",").append(device.name());
    width = std::max(width, list.size());
  }
  if (cluster.rank() != 0) return;

  constexpr const char* line = "{0:<6}{1:<6}{2:<7}{3:<7}{4:<{6}}  {5}\n";
  std::string text = fmt::format(line, "rank", "node", "local", "cores", "devices", "host", width);
  for (std::size_t rank = 0; rank < lists.size(); ++rank) {
    const Process& process = cluster.processes()[rank];
    text += fmt::format(line, process.mpi_rank, process.node, process.local_rank, process.cores,
                        lists[rank], process.host, width);
  }
  write_stdout(text + fmt::format("\nMPI   {}\nNCCL  {}\n", describe_mpi(), describe_nccl()));
}

class Devices : public Command {
 public:
  Devices()
      : Command("devices", "List the CPU and the visible GPUs; under mpirun, who gets which") {}

  void declare(Flags& flags) override {
    flags.add_text("--devices", "LIST",
                   "The devices to divide; by default, all GPUs, or else the CPU", devices_);
  }

  void run(const Peers& peers) override {
    const Cluster lone;
    const Cluster& cluster = peers.alone() ? lone : *peers.cluster();
    if (!devices_.empty()) return show_map(cluster, devices_);
    if (cluster.size() == 1) return list_own_devices();
    show_map(cluster, find_gpus().gpus.empty() ? "cpu" : "cuda");
  }

 private:
  std::string devices_;
};

}  // namespace

std::unique_ptr<Command> make_devices_command() { return std::make_unique<Devices>(); }

}  // namespace shardboost::cli
