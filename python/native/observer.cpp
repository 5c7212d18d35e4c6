#include "observer.hpp"

#include <nanobind/stl/string.h>
#include <nanobind/stl/string_view.h>

#include <chrono>

#include "gil.hpp"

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
  return observer;
}

}  // namespace shardboost::python
