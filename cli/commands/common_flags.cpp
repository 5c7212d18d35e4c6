#include "commands/common_flags.hpp"

#include <algorithm>

#include "shardboost/runtime/device_set.hpp"

namespace shardboost::cli {

void add_data(Flags& flags, std::vector<std::string>& paths) {
  const char* const help =
      "CSV or TSV (plain, gzip, zstd), Parquet or Arrow IPC; several files are one table";
  flags.add_text("DATA", "FILE", help, paths).required = true;
}

void Running::declare(Flags& flags) {
  flags.add("--devices", "LIST", "auto (the default), cpu, cuda, or a list such as cuda:0,cuda:2",
            [this](const std::string& list) { resources.devices = list; });
  flags.add_count("--threads", "The most CPU threads; by default, all cores", 0, resources.threads);
  flags.add_switch("-q,--quiet", "Print only results, warnings and errors", quiet);
}

Console Running::start() const {
  if (resources.devices != "auto") DeviceSet::parse(resources.devices, resources.threads);
  return Console(quiet);
}

int Running::host_threads() const {
  return resources.threads > 0 ? std::min(resources.threads, available_cores()) : available_cores();
}

std::vector<std::string> joined(std::vector<std::string> a, const std::vector<std::string>& b) {
  a.insert(a.end(), b.begin(), b.end());
  return a;
}

}  // namespace shardboost::cli
