#include "runtime/collective/merge.hpp"

#include "runtime/collective/combine.hpp"
#include "shardboost/runtime/launch.hpp"

namespace shardboost::detail {
namespace {

template <class Step>
struct Merge {
  using Value = typename Step::Value;

  Merge(Numbers result, const std::byte* other)
      : result(reinterpret_cast<Value*>(result.bytes.data())),
        other(reinterpret_cast<const Value*>(other)) {}

  SB_HOST_DEVICE auto operator()(Index /*batch*/) const {
    return [*this](Index index) { result[index] = Step()(result[index], other[index]); };
  }

  Value* result;
  const Value* other;
};

}  // namespace

void merge_on_host(Numbers result, const std::byte* other, ReduceOp op) {
  with_combine(result.type, op, [&]<class Step>(Step) {
    const auto merge = Merge<Step>(result, other)(0);
    const Index count = result.size();
    for (Index index = 0; index < count; ++index) merge(index);
  });
}

void merge_on_device(Stream& stream, Numbers result, const std::byte* other, ReduceOp op) {
  with_combine(result.type, op, [&]<class Step>(Step) {
    for_each(stream, {.count = result.size()}, Merge<Step>(result, other));
  });
}

}  // namespace shardboost::detail
