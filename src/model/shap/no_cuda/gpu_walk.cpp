#include "model/shap/kernels.hpp"
#include "shardboost/runtime/error.hpp"

namespace shardboost::shap {

void add_on_gpu(Stream& stream, const Job& /*job*/) {
  throw InputError("this build of shardboost has no CUDA, which " + stream.device().name() +
                   " needs");
}

}  // namespace shardboost::shap
