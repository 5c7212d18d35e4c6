#include "runtime/cluster/mpi_session.hpp"

#include <fmt/format.h>
#include <unistd.h>

#include <cstdlib>
#include <string>

#include "runtime/cluster/watchdog.hpp"
#include "runtime/collective/patience.hpp"
#include "runtime/environment.hpp"
#include "runtime/shared_library.hpp"
#include "shardboost/runtime/cluster.hpp"

namespace shardboost {
namespace detail {
namespace {

MpiModule& load_module() {
  const std::string choice = environment_text("SHARDBOOST_MPI");
  if (choice == "off") throw InputError("MPI is needed, but SHARDBOOST_MPI is off");
  try {
    const SharedLibrary module(choice.empty() ? "libshardboost_mpi.so" : choice);
    return *module.function<MpiModule*()>(MpiModule::entry_point)();
  } catch (const InputError& error) {
    throw InputError(
        fmt::format("several processes need shardboost's MPI module, which did not load ({}); run "
                    "shardboost-build-mpi with your MPI's mpicxx on PATH",
                    error.what()));
  }
}

void within_timeout(const char* action, FunctionRef<void()> call) {
  const std::chrono::seconds timeout = collective_timeout();
  Watchdog watchdog(timeout, fmt::format("MPI did not {0} within {1} s (SHARDBOOST_TIMEOUT); some "
                                         "process cannot be reached, or has not tried to {0}",
                                         action, timeout.count()));
  const Watchdog::Watch watch(watchdog);
  call();
}

}  // namespace

MpiSession::MpiSession() : mpi(load_module()) {}

MpiSession& MpiSession::get() {
  static MpiSession session;
  return session;
}

void MpiSession::start() {
  if (mpi.running()) return;
  within_timeout("start", [&] { mpi.start(); });
  static const pid_t starter = getpid();
  std::atexit([] {
    if (getpid() == starter) get().finish();
  });
}

void MpiSession::finish() {
  // A process that leaves in the middle of a job must not wait here: its launcher sees the missing
  // finalisation, and ends the others at once.
  if (open_links == 0 && mpi.running()) within_timeout("finish", [&] { mpi.finish(); });
}

}  // namespace detail

std::string describe_mpi() {
  try {
    return detail::MpiSession::get().mpi.library();
  } catch (const InputError& error) {
    return std::string("none: ") + error.what();
  }
}

}  // namespace shardboost
