#include "bindings.hpp"

namespace shardboost::python {

void bind_exchange(nanobind::module_& /*module*/) {}

}  // namespace shardboost::python
