#include "output/relay.hpp"

#include <fmt/core.h>
#include <unistd.h>

#include <cerrno>
#include <cstdlib>
#include <string>
#include <system_error>

namespace shardboost::cli {
namespace {

void require_spool(bool succeeded) {
  if (succeeded) return;
  const int error = errno;
  throw std::system_error(error, std::generic_category(),
                          fmt::format("cannot keep this rank's results in {} (TMPDIR)",
                                      std::filesystem::temp_directory_path().string()));
}

}  // namespace

Relay::Relay(Peers peers) : peers_(peers) {
  if (peers.rank() == 0) return;
  std::string path = std::filesystem::temp_directory_path() / "shardboost-XXXXXX";
  const int descriptor = mkstemp(path.data());
  require_spool(descriptor >= 0);
  unlink(path.c_str());
  file_.reset(fdopen(descriptor, "w+b"));
  require_spool(file_ != nullptr);
}

void Relay::keep(std::string_view block) {
  if (block.empty()) return;
  require_spool(std::fwrite(block.data(), block.size(), 1, file_.get()) == 1);
  sizes_.push_back(block.size());
}

void Relay::deliver(Sink sink) {
  if (file_) require_spool(std::fseek(file_.get(), 0, SEEK_SET) == 0);
  for (int sender = 1; sender < peers_.size(); ++sender) {
    for (const std::size_t size : peers_.broadcast(sizes_, sender)) {
      std::string block(sender == peers_.rank() ? size : 0, '\0');
      if (!block.empty()) require_spool(std::fread(block.data(), size, 1, file_.get()) == 1);
      block = peers_.broadcast(std::move(block), sender);
      if (peers_.rank() == 0) sink(block);
    }
  }
}

}  // namespace shardboost::cli
