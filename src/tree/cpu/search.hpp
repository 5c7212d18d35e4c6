#pragma once

#include <vector>

#include "tree/growth.hpp"

namespace shardboost::cpu {

/// Finds splits in histograms, for one thread.
class SplitSearch {
 public:
  /// Offers the node's splits on all features of one tile. Its row counts are in `slot`.
  void search(const Growth& growth, std::uint32_t node, std::uint32_t tile,
              const GradientSum* cells, Index slot);

 private:
  template <class Judge>
  Split search_listed(const Growth& growth, const Judge& judge, std::uint32_t node,
                      const ListedFeature& feature, const GradientSum* cells,
                      const GradientSum* counts);

  std::vector<std::uint32_t> keys_;
  std::vector<std::uint32_t> scratch_;
};

}  // namespace shardboost::cpu
