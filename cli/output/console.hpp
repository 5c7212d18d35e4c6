#pragma once

#include <chrono>
#include <string>
#include <string_view>
#include <vector>

#include "runtime/cluster/peers.hpp"

namespace shardboost {
struct Observer;
struct Progress;
}  // namespace shardboost

namespace shardboost::cli {

/// Standard error: notes, warnings, errors and, on a terminal, a progress bar below them. Of
/// several processes, only the first one's prints.
class Console {
 public:
  /// `quiet` leaves only warnings and errors.
  explicit Console(bool quiet = false, Peers peers = Peers());
  ~Console();
  Console(const Console&) = delete;
  Console& operator=(const Console&) = delete;

  void note(std::string_view message);
  /// Ends a step, and adds the time since the last step ended.
  void timed_note(std::string_view message);
  void warning(std::string_view message);
  void error(std::string_view message);

  /// Prints the warnings that only other processes have had. All must call it.
  void gather_warnings();

  /// Reports to this console, which must outlive it.
  Observer observer();
  void clear_progress();

 private:
  using Clock = std::chrono::steady_clock;

  void print(std::string_view prefix, std::string_view message);
  void show(const Progress& progress);

  Peers peers_;
  /// Since they were last gathered.
  std::vector<std::string> warnings_;
  bool quiet_;
  bool draws_progress_;
  bool progress_shown_ = false;
  Clock::time_point step_start_ = Clock::now();
  Clock::time_point last_drawn_;
};

/// Writes results. Throws std::system_error if standard output does not take them.
void write_stdout(std::string_view text);

}  // namespace shardboost::cli
