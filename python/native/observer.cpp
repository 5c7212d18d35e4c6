#include "observer.hpp"

#include <nanobind/stl/optional.h>
#include <nanobind/stl/string.h>
#include <nanobind/stl/string_view.h>

#include <chrono>
#include <memory>

#include "gil.hpp"
#include "report/progress_line.hpp"

namespace shardboost::python {
namespace {

namespace nb = nanobind;

/// Lets Python's signal handlers run, and their exceptions end the fit. Taking the GIL can cost
/// milliseconds when other threads are busy, so it is not done at every step.
class SignalCheck {
 public:
  void operator()() {
    if (Clock::now() < next_check_) return;
    gil_.with([] {
      if (PyErr_CheckSignals() != 0) throw nb::python_error();
    });
    next_check_ = Clock::now() + interval;
  }

 private:
  using Clock = std::chrono::steady_clock;
  static constexpr std::chrono::milliseconds interval{50};
  Gil gil_;
  Clock::time_point next_check_ = Clock::now() + interval;
};

/// Passes every round to `on_round`, and now and then a line to `draw`. Either may be None.
class RoundListener {
 public:
  RoundListener(nb::handle on_round, nb::handle draw) : on_round_(on_round), draw_(draw) {}

  /// Says whether `on_round` has returned True.
  [[nodiscard]] std::function<bool()> stop_request() const {
    return [stop = stop_] { return *stop; };
  }

  void operator()(const Progress& progress) {
    if (!on_round_.is_none()) {
      gil_.with([&] {
        *stop_ |= nb::cast<bool>(on_round_(name(progress.stage), progress.round,
                                           progress.max_rounds, progress.metric, progress.score));
      });
    }
    if (draw_.is_none() || Clock::now() < next_drawing_) return;
    const std::chrono::duration<double> elapsed = Clock::now() - start_;
    gil_.with([&] { draw_(progress_line(progress, elapsed.count()), elapsed.count()); });
    next_drawing_ = Clock::now() + progress_interval;
  }

 private:
  using Clock = std::chrono::steady_clock;
  nb::handle on_round_;
  nb::handle draw_;
  std::shared_ptr<bool> stop_ = std::make_shared<bool>(false);
  Gil gil_;
  Clock::time_point start_ = Clock::now();
  Clock::time_point next_drawing_ = start_;
};

}  // namespace

std::function<void()> make_signal_check() { return SignalCheck(); }

Observer make_observer(const nb::tuple& listeners) {
  const auto forward_to = [](nb::handle callable) {
    return [callable, gil = Gil()](const auto&... arguments) {
      gil.with([&] { callable(arguments...); });
    };
  };
  Observer observer{.on_step = SignalCheck(),
                    .on_note = forward_to(listeners[0]),
                    .on_warning = forward_to(listeners[1])};
  if (!listeners[2].is_none()) observer.on_phase = forward_to(listeners[2]);
  if (!listeners[3].is_none() || !listeners[4].is_none()) {
    const RoundListener listener(listeners[3], listeners[4]);
    observer.on_round = listener;
    if (!listeners[3].is_none()) observer.should_stop = listener.stop_request();
  }
  return observer;
}

}  // namespace shardboost::python
