#pragma once

#include <nanobind/nanobind.h>

#include "shardboost/observer.hpp"

namespace shardboost::python {

/// For an `on_step`: lets Ctrl-C end the work. To be made with the GIL held.
std::function<void()> make_signal_check();

/// `listeners` has the callables for notes and for warnings and, unless None, for phases, rounds
/// and the progress line. Borrows them. The observer lets Ctrl-C end the run.
Observer make_observer(const nanobind::tuple& listeners);

}  // namespace shardboost::python
