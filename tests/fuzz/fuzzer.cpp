#include <algorithm>
#include <cstdint>
#include <cstdio>
#include <cstdlib>

#include "shardboost/runtime/error.hpp"
#include "targets.hpp"

namespace shardboost::test {
namespace {

FuzzTarget chosen_target() {
  const char* const name = std::getenv("SHARDBOOST_FUZZ");  // NOLINT(concurrency-mt-unsafe)
  for (const FuzzTarget& target : fuzz_targets()) {
    if (name != nullptr && target.name == name) return target;
  }
  std::fputs("set SHARDBOOST_FUZZ to the name of a folder in tests/fuzz/seeds\n", stderr);
  std::_Exit(2);
}

}  // namespace
}  // namespace shardboost::test

// NOLINTNEXTLINE(readability-identifier-naming): libFuzzer's name.
extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  static const auto target = shardboost::test::chosen_target();
  try {
    target.run({reinterpret_cast<const char*>(data), size});
  } catch (const shardboost::InputError&) {  // NOLINT(bugprone-empty-catch): a right answer.
  }
  return 0;
}
