#include "commands/common_flags.hpp"

#include <algorithm>

#include "shardboost/runtime/device_set.hpp"
#include "training/own_resources.hpp"

namespace shardboost::cli {

void add_data(Flags& flags, std::vector<std::string>& paths) {
  const char* const help =
      "CSV, TSV or LibSVM (plain, gzip, zstd), Parquet or Arrow IPC; several files, or a folder "
      "of them, are one table";
  flags.add_text("DATA", "FILE", help, paths).required = true;
}

void Running::declare(Flags& flags) {
  flags.add("--devices", "LIST", "auto (the default), cpu, cuda, or a list such as cuda:0,cuda:2",
            [this](const std::string& list) { resources.devices = list; });
  flags.add_count("--threads", "The most CPU threads; by default, all cores", 0, resources.threads);
  flags.add_switch("-q,--quiet", "Print only results, warnings and errors", quiet);
}

Console Running::start(const Peers& peers) {
  resources.cluster = peers.cluster();
  resources.queries_may_span = true;
  own = own_resources(resources);
  const std::vector<Index> shards =
      peers.bounds(own.devices == "auto" ? 1 : DeviceSet::parse(own.devices, own.threads).size());
  share = {peers, {shards[peers.rank()], shards[peers.rank() + 1], shards.back()}};
  return Console(quiet, peers);
}

int Running::host_threads() const {
  return own.threads > 0 ? std::min(own.threads, available_cores()) : available_cores();
}

std::vector<std::string> joined(std::vector<std::string> a, const std::vector<std::string>& b) {
  a.insert(a.end(), b.begin(), b.end());
  return a;
}

}  // namespace shardboost::cli
