#include "report/progress_line.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <cstdlib>

#include "data/text.hpp"
#include "shardboost/runtime/config.hpp"

namespace shardboost {
namespace {

constexpr int bar_cells = 20;

/// When the last round is unknown, a short block sweeps the bar.
std::string bar(const Progress& progress, double seconds) {
  constexpr int block_cells = 3;
  int start = 0;
  int filled =
      static_cast<int>(Index{bar_cells} * progress.round / std::max(progress.max_rounds, 1));
  if (progress.stops_early) {
    constexpr int travel = bar_cells - block_cells;
    start = travel - std::abs(travel - static_cast<int>(seconds * 10) % (2 * travel));
    filled = block_cells;
  }
  return fmt::format("[{:{}}{:=<{}}{:{}}]", "", start, "", filled, "", bar_cells - start - filled);
}

}  // namespace

std::string_view name(Progress::Stage stage) {
  constexpr std::array<std::string_view, 4> names{"train", "folds", "trials", "refit"};
  return names[static_cast<std::size_t>(stage)];
}

std::string progress_line(const Progress& progress, double seconds) {
  const char* const unit = progress.stage == Progress::Stage::trials ? "trial" : "round";
  std::string line = fmt::format("{} {} {} {}", name(progress.stage), bar(progress, seconds), unit,
                                 progress.round);
  if (!progress.stops_early) line += fmt::format("/{}", progress.max_rounds);
  if (progress.score)
    line += fmt::format("  {} {:#.6g}", printable(progress.metric), *progress.score);
  return line + fmt::format("  {:.1f} s", seconds);
}

}  // namespace shardboost
