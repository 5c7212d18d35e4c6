#include "output/outputs.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <atomic>
#include <csignal>
#include <deque>
#include <optional>
#include <stdexcept>
#include <system_error>

#include "shardboost/atomic_file.hpp"
#include "shardboost/runtime/error.hpp"

namespace shardboost::cli {
namespace {

namespace fs = std::filesystem;

std::atomic<int> pending_signal = 0;

/// Holds back the signals that end a run, and delivers one that came when it is destroyed.
class DeferredSignals {
 public:
  DeferredSignals() {
    struct sigaction action = {};
    action.sa_handler = [](int signal) { pending_signal = signal; };
    for (auto& [signal, previous] : saved_) {
      sigaction(signal, nullptr, &previous);
      if (previous.sa_handler != SIG_IGN) sigaction(signal, &action, nullptr);
    }
  }
  ~DeferredSignals() {
    for (const auto& [signal, previous] : saved_) sigaction(signal, &previous, nullptr);
    if (pending_signal != 0) std::raise(pending_signal);
  }
  DeferredSignals(const DeferredSignals&) = delete;
  DeferredSignals& operator=(const DeferredSignals&) = delete;

  static void throw_if_pending() {
    if (pending_signal != 0) throw std::runtime_error("interrupted");
  }

 private:
  struct Saved {
    int signal;
    struct sigaction previous;
  };

  std::array<Saved, 3> saved_ = {{{SIGINT, {}}, {SIGTERM, {}}, {SIGHUP, {}}}};
};

/// A pipe or a device is written directly, and may block for good.
bool is_stream(const fs::path& path) {
  std::error_code absent;
  return fs::is_other(path, absent);
}

/// A file in a folder of data would be a part of the table from then on.
bool is_or_is_in(const fs::path& file, const fs::path& input) {
  std::error_code absent;
  for (fs::path place = fs::weakly_canonical(fs::absolute(file), absent); place.has_relative_path();
       place = place.parent_path()) {
    if (fs::equivalent(place, input, absent)) return true;
  }
  return false;
}

}  // namespace

NewFolders::NewFolders(const fs::path& folder) {
  fs::path path;
  for (const fs::path& part : folder) {
    path /= part;
    std::error_code error;
    if (fs::create_directory(path, error)) made_.push_front(path);
    if (!error) continue;
    remove_empty();
    throw InputError(fmt::format("cannot make the folder {}: {}", path.string(), error.message()));
  }
}

void NewFolders::remove_empty() const {
  std::error_code not_empty;
  for (const fs::path& path : made_) fs::remove(path, not_empty);
}

Outputs::Outputs(Plan plan, const std::vector<std::string>& inputs) : plan_(std::move(plan)) {
  const DeferredSignals signals;
  const NewFolders folders(plan_.folder);
  for (const fs::path& file : plan_.files) {
    // A pipe's reader would take a trial for the whole output.
    if (is_stream(file)) continue;
    for (const std::string& input : inputs) {
      if (!is_or_is_in(file, input)) continue;
      throw InputError(
          fmt::format("the output {} is {}; write to another place", file.string(),
                      fs::is_directory(input) ? "in the input folder " + input : "also an input"));
    }
    const AtomicFile trial(file);
  }
}

void Outputs::write(FunctionRef<void(const fs::path&, Sink)> fill) const {
  std::optional<DeferredSignals> signals;
  if (!std::ranges::all_of(plan_.files, is_stream)) signals.emplace();
  const NewFolders folders(plan_.folder);
  std::deque<AtomicFile> staged;
  for (const fs::path& path : plan_.files) {
    AtomicFile& file = staged.emplace_back(path);
    fill(path, [&](std::string_view text) {
      DeferredSignals::throw_if_pending();
      file.write(text);
    });
    file.finish();
  }
  DeferredSignals::throw_if_pending();
  for (AtomicFile& file : staged) file.commit();
}

}  // namespace shardboost::cli
