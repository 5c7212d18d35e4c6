#include <fmt/core.h>

#include "commands/commands.hpp"
#include "output/console.hpp"
#include "output/text.hpp"
#include "shardboost/runtime/device_set.hpp"

namespace shardboost::cli {
namespace {

class Devices : public Command {
 public:
  Devices() : Command("devices", "List the CPU and the visible GPUs") {}

  void declare(Flags& /*flags*/) override {}

  void run() override {
    constexpr double gibibyte = 1 << 30;
    std::string text = fmt::format("{:<8}{}\n", "cpu", counted(available_cores(), "core"));
    const GpuInventory inventory = find_gpus();
    for (const GpuInfo& gpu : inventory.gpus) {
      text += fmt::format("{:<8}{}, {:.1f} GiB, {} multiprocessors, compute capability {}.{}\n",
                          gpu.device.name(), gpu.model,
                          static_cast<double>(gpu.memory_bytes) / gibibyte, gpu.multiprocessors,
                          gpu.compute_major, gpu.compute_minor);
    }
    write_stdout(text);
    if (inventory.gpus.empty()) Console().note("no GPU: " + inventory.absence);
  }
};

}  // namespace

std::unique_ptr<Command> make_devices_command() { return std::make_unique<Devices>(); }

}  // namespace shardboost::cli
