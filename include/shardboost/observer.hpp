#pragma once

#include <cstdint>
#include <functional>
#include <optional>
#include <string>
#include <string_view>

namespace shardboost {

struct Progress {
  enum class Stage : std::uint8_t { train, folds, trials, refit };

  Stage stage = Stage::train;
  /// Rounds done, or in a search the trials.
  int round = 0;
  int max_rounds = 0;
  /// Whether `max_rounds` is only a cap.
  bool stops_early = false;
  std::string_view metric;
  /// On the held-out rows, if there are any. In a search, the best so far.
  std::optional<double> score;
};

/// Called on the caller's thread. An exception from any of them ends the run and reaches the
/// caller.
struct Observer {
  std::function<void(const Progress&)> on_round = nullptr;
  /// Called many times a round, so that an exception can end even a long one promptly.
  std::function<void()> on_step = nullptr;
  /// Choices made for the user, such as the objective and the devices.
  std::function<void(const std::string&)> on_note = nullptr;
  std::function<void(const std::string&)> on_warning = nullptr;
  /// The total time of each phase, such as binning or histograms, on the first shard. Setting this
  /// turns the timing on, which costs a little.
  std::function<void(std::string_view phase, double seconds)> on_phase = nullptr;
  /// Asked after each `on_round`. True, on any process, ends the run there with what it has, as if
  /// its rounds or its time were used up. A refit is still made, and in full.
  std::function<bool()> should_stop = nullptr;
};

}  // namespace shardboost
