// The least that runs a kernel. Usage: saxpy [DEVICES], such as cpu, cuda or cuda:0,cuda:2.

#include <iostream>
#include <shardboost/runtime.hpp>

using namespace shardboost;

int main(int argc, char** argv) {
  const auto block = Distribution::block(DeviceSet::parse(argc > 1 ? argv[1] : "cpu"));
  const ShardedVector<float> x({1, 2, 3, 4, 5}, block);
  ShardedVector<float> y(x.size(), block, 10);

  transform_elements(y, SB_LAMBDA((float a, float b) { return 2 * a + b; }), x, y);

  for (const float value : y.host()) std::cout << value << '\n';  // 12 14 16 18 20
}
