#include "output/console.hpp"

#include <fmt/core.h>
#include <sys/ioctl.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <cstdio>
#include <cstdlib>
#include <string>
#include <system_error>

#include "output/text.hpp"
#include "report/progress_line.hpp"

namespace shardboost::cli {
namespace {

constexpr std::string_view clear_line = "\r\x1b[K";

/// A run is worth more than its messages, so a failure here is ignored.
void write_stderr(std::string_view text) { std::fwrite(text.data(), 1, text.size(), stderr); }

bool stderr_is_terminal() {
  const char* const name = std::getenv("TERM");
  return isatty(STDERR_FILENO) == 1 && (name == nullptr || std::string_view(name) != "dumb");
}

std::size_t terminal_columns() {
  winsize size{};
  return ioctl(STDERR_FILENO, TIOCGWINSZ, &size) == 0 && size.ws_col > 0 ? size.ws_col : 80;
}

}  // namespace

Console::Console(bool quiet, Peers peers)
    : peers_(peers),
      quiet_(quiet || peers.rank() != 0),
      draws_progress_(!quiet_ && stderr_is_terminal()) {}

Console::~Console() { clear_progress(); }

void Console::note(std::string_view message) {
  if (!quiet_) print("", message);
}

void Console::timed_note(std::string_view message) {
  const std::chrono::duration<double> step = Clock::now() - step_start_;
  note(fmt::format("{} in {:.2f} s", message, step.count()));
  step_start_ = Clock::now();
}

void Console::warning(std::string_view message) {
  warnings_.emplace_back(message);
  if (peers_.rank() == 0) print("warning: ", message);
}

void Console::gather_warnings() {
  peers_.trade([&](Message& out) { out.put(warnings_); },
               [&](int /*rank*/, Message& in) {
                 for (const std::string& message : in.next<std::vector<std::string>>()) {
                   if (std::ranges::count(warnings_, message) == 0) warning(message);
                 }
               });
  warnings_.clear();
}

void Console::error(std::string_view message) { print("error: ", message); }

Observer Console::observer() {
  return {.on_round = [this](const Progress& progress) { show(progress); },
          .on_note = [this](const std::string& message) { note(message); },
          .on_warning = [this](const std::string& message) { warning(message); }};
}

void Console::clear_progress() {
  if (progress_shown_) write_stderr(clear_line);
  progress_shown_ = false;
}

void Console::print(std::string_view prefix, std::string_view message) {
  clear_progress();
  write_stderr(fmt::format("{}{}\n", prefix, printable(message)));
}

void Console::show(const Progress& progress) {
  if (!draws_progress_ || Clock::now() - last_drawn_ < progress_interval) return;
  last_drawn_ = Clock::now();
  const std::chrono::duration<double> step = last_drawn_ - step_start_;
  // A line that wraps could not be drawn over.
  const std::string line = progress_line(progress, step.count()).substr(0, terminal_columns() - 1);
  write_stderr(fmt::format("{}{}", clear_line, line));
  progress_shown_ = true;
}

void write_stdout(std::string_view text) {
  if (std::fwrite(text.data(), 1, text.size(), stdout) != text.size() || std::fflush(stdout) != 0) {
    throw std::system_error(errno, std::generic_category(), "cannot write to standard output");
  }
}

}  // namespace shardboost::cli
