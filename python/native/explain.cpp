#include "bindings.hpp"

namespace shardboost::python {

void bind_explain(nanobind::module_& /*module*/) {}

}  // namespace shardboost::python
