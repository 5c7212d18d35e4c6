#include "objective/sorter.hpp"

#include <algorithm>
#include <numeric>
#include <random>

#include "support/on_devices.hpp"

namespace shardboost::test {
namespace {

class Sorting : public OnDevices {};

TEST_P(Sorting, IsStableAndReadsOnlyTheBitsAskedFor) {
  const Stream::Scope scope(stream());
  for (const Index count : {1, 1000, 70'001}) {
    std::vector<std::uint64_t> keys(count);
    std::ranges::generate(keys, std::mt19937_64(count));
    std::vector<std::uint32_t> expected(count);
    std::iota(expected.begin(), expected.end(), 0);

    Sorter sorter(stream(), count, true);
    stream().upload(sorter.keys().data(), keys.data(), count * sizeof(keys[0]));
    stream().upload(sorter.values(), expected.data(), count * sizeof(expected[0]));
    sorter.sort({30, 43});
    std::vector<std::uint32_t> order(count);
    stream().download(order.data(), sorter.values(), count * sizeof(order[0]));

    std::ranges::stable_sort(expected, {}, [&](auto row) { return keys[row] >> 30 & 0x1fff; });
    EXPECT_EQ(order, expected) << count;
  }
}

SB_TEST_ON_EACH_BACK_END(Sorting);

}  // namespace
}  // namespace shardboost::test
