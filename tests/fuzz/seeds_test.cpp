#include <gtest/gtest.h>

#include <filesystem>
#include <fstream>
#include <sstream>

#include "shardboost/runtime/error.hpp"
#include "targets.hpp"

namespace shardboost::test {
namespace {

TEST(FuzzSeeds, AreAcceptedUnlessNamedBad) {
  namespace fs = std::filesystem;
  for (const FuzzTarget& target : fuzz_targets()) {
    for (const auto& entry : fs::directory_iterator(fs::path(SHARDBOOST_SEEDS) / target.name)) {
      const fs::path& seed = entry.path();
      const std::string bytes = (std::ostringstream() << std::ifstream(seed).rdbuf()).str();
      if (seed.filename().string().starts_with("bad-")) {
        EXPECT_THROW(target.run(bytes), InputError) << seed;
      } else {
        EXPECT_NO_THROW(target.run(bytes)) << seed;
      }
    }
  }
}

}  // namespace
}  // namespace shardboost::test
