#include <cstdio>

#include "compare.hpp"
#include "openmp_loop.hpp"

using namespace shardboost;

namespace {

void compare_at(Index size, int calls) {
  const auto block = Distribution::block(DeviceSet::cpu());
  const ShardedVector<float> a(size, block, 1);
  const ShardedVector<float> b(size, block, 3);
  ShardedVector<float> out(size, block);
  const auto by_hand = [&, to = out.write_host().data(), x = a.host().data(), y = b.host().data()] {
    openmp_loop(to, x, y, size);
  };
  const auto against_openmp = [&](const char* name, Work work) {
    out.fill(0);
    work();
    require(exact_sum(out) == 5.0 * static_cast<double>(size));
    compare(name, calls, work, by_hand, [] {});
  };

  std::printf("%lld floats, %d threads\n", static_cast<long long>(size), available_cores());
  against_openmp("transform, OpenMP",
                 [&] { transform(size, ScaleAndAdd{}, overwrite(out), a, b); });
  against_openmp("transform_elements, OpenMP",
                 [&] { transform_elements(out, ScaleAndAdd{}, a, b); });
  const auto twin = SB_LAMBDA((float x, float y) { return 2 * x + y; });
  against_openmp("transform_elements with SB_LAMBDA, OpenMP",
                 [&] { transform_elements(out, twin, a, b); });
  const auto plain = [] SB_HOST_DEVICE(float x, float y) { return 2 * x + y; };
  against_openmp("transform_elements with a plain lambda, OpenMP",
                 [&] { transform_elements(out, plain, a, b); });
}

}  // namespace

int main() {
  compare_at(Index{1} << 28, 1);
  compare_at(Index{1} << 24, 8);
  compare_at(Index{1} << 20, 100);
}
