#include <csignal>
#include <exception>
#include <new>

#include "commands/commands.hpp"
#include "output/console.hpp"
#include "shardboost/runtime/cluster.hpp"
#include "shardboost/runtime/error.hpp"

namespace {

constexpr int failed = 1;
constexpr int bad_input = 2;

}  // namespace

int main(int argc, char** argv) {
  // Whatever the parent set, a closed pipe ends the run quietly, and a file size limit is an error
  // that is cleaned up after.
  std::signal(SIGPIPE, SIG_DFL);
  std::signal(SIGXFSZ, SIG_IGN);
  shardboost::Cluster cluster;
  // Every process learns of a failure, and the first tells the user.
  const auto report = [&](std::string_view message, int status) {
    if (cluster.rank() == 0) shardboost::cli::Console().error(message);
    return status;
  };
  try {
    cluster = shardboost::Cluster::join();
    cluster.run([&] {
      const auto commands = shardboost::cli::make_commands();
      auto* command = parse_arguments(commands, argc, argv);
      const shardboost::Peers peers(&cluster);
      peers.require_same(
          {{"the command", command != nullptr ? std::string(command->name) : "none"}});
      if (command != nullptr) command->run(peers);
    });
    return 0;
  } catch (const shardboost::InputError& error) {
    return report(error.what(), bad_input);
  } catch (const std::bad_alloc&) {
    return report("out of memory; use fewer rows or columns, or a larger machine", failed);
  } catch (const std::exception& error) {
    return report(error.what(), failed);
  }
}
