#include "runtime/conveyor.hpp"

#include <gtest/gtest.h>

#include <array>
#include <stdexcept>
#include <vector>

namespace shardboost {
namespace {

/// Takes the numbers from 0 on through a "device" that doubles them. The step named by
/// `failing_step` throws at the sixth block.
std::vector<Index> double_on_conveyor(int threads, Index blocks, char failing_step = 0) {
  constexpr Index parts = 6;
  std::array<std::array<Index, parts>, Conveyor::slots> slots{};
  std::vector<Index> results(blocks * parts);
  Index factor = 0;
  const auto slot_for = [&](char step, Index block) -> auto& {
    if (step == failing_step && block == 5) throw std::runtime_error("failed");
    return slots[block % Conveyor::slots];
  };
  const auto prepare = [&] { factor = 2; };
  const auto fill = [&](Index block, Index part, int /*worker*/) {
    slot_for('f', block)[part] = block * parts + part;
  };
  const auto send = [&](Index block) {
    for (Index& value : slot_for('s', block)) value *= factor;
  };
  const auto await = [&](Index block) { slot_for('a', block); };
  const auto drain = [&](Index block, Index part) {
    for (const Index k : {2 * part, 2 * part + 1}) {
      results[block * parts + k] = slot_for('d', block)[k];
    }
  };
  ThreadPool pool(threads);
  Conveyor{blocks, parts, parts / 2, prepare, fill, send, await, drain}.run(pool);
  return results;
}

TEST(Conveyor, EveryBlockComesBackWholeWithAnyThreads) {
  for (const int threads : {1, 2, 9}) {
    for (const Index blocks : {1, 2, 23}) {
      const std::vector<Index> results = double_on_conveyor(threads, blocks);
      for (Index k = 0; k < std::ssize(results); ++k) ASSERT_EQ(results[k], 2 * k);
    }
  }
}

TEST(Conveyor, AFailedStepLeavesNoThreadWaiting) {
  for (const char step : {'f', 's', 'a', 'd'}) {
    EXPECT_THROW(double_on_conveyor(9, 20, step), std::runtime_error) << step;
  }
}

}  // namespace
}  // namespace shardboost
